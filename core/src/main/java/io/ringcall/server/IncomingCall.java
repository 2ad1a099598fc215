package io.ringcall.server;

import io.ringcall.internal.HandlerContext;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import reactor.util.context.Context;
import reactor.util.context.ContextView;

/**
 * The call that a handler or an interceptor is serving. Thread-safe.
 *
 * <pre>{@code
 * Mono.deferContextual(context -> Mono.just(IncomingCall.from(context).caller().address()))
 * }</pre>
 */
public final class IncomingCall {
  private final String function;
  private final boolean stream;
  private final Caller caller;
  private final Map<String, String> metadata;
  private final LongSupplier nanosLeft;
  private final BooleanSupplier cancelled;

  IncomingCall(
      String function,
      boolean stream,
      Caller caller,
      Map<String, String> metadata,
      LongSupplier nanosLeft,
      BooleanSupplier cancelled) {
    this.function = function;
    this.stream = stream;
    this.caller = caller;
    this.metadata = metadata;
    this.nanosLeft = nanosLeft;
    this.cancelled = cancelled;
  }

  /**
   * The call in a handler's Reactor context.
   *
   * @throws IllegalStateException if the context is not a handler's
   */
  public static IncomingCall from(ContextView context) {
    return context
        .<IncomingCall>getOrEmpty(IncomingCall.class)
        .orElseThrow(
            () ->
                new IllegalStateException(
                    "there is no incoming call here: use IncomingCall.from in the Mono or Flux that a"
                        + " handler returns, and IncomingCall.current in a blocking handler"));
  }

  /**
   * The call of the blocking handler that is running on this thread.
   *
   * @throws IllegalStateException if there is none
   */
  public static IncomingCall current() {
    return from(HandlerContext.ofThread());
  }

  /** The function's name. */
  public String function() {
    return function;
  }

  /** Whether the call may have many results. */
  public boolean isStream() {
    return stream;
  }

  /** The connection that the call came on. */
  public Caller caller() {
    return caller;
  }

  /** What the caller's interceptors put. Always empty on the plain dialect. */
  public Map<String, String> metadata() {
    return metadata;
  }

  /**
   * The time until the deadline, which calls made by the handler inherit; zero once it has passed.
   * A stream has no deadline.
   */
  public Optional<Duration> timeLeft() {
    return stream
        ? Optional.empty()
        : Optional.of(Duration.ofNanos(Math.max(0, nanosLeft.getAsLong())));
  }

  /**
   * Whether nobody wants the result any more: the caller cancelled or went away, the deadline
   * passed, or the server closed. Blocking work, which is never interrupted, may look at this.
   */
  public boolean isCancelled() {
    return cancelled.getAsBoolean();
  }

  Context toContext() {
    Context context = Context.of(IncomingCall.class, this);
    return stream ? context : HandlerContext.withDeadline(context, nanosLeft);
  }

  @Override
  public String toString() {
    return function + " from " + caller;
  }
}
