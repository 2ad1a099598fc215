package io.ringcall.server;

import io.ringcall.DeviceFunction.Kind;
import io.ringcall.internal.HandlerContext;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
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
  /** Made when the first header or trailer is put. */
  volatile @Nullable ReplyMetadata reply;

  private final HandlerCall<?, ?> call;

  /** Made on first use. A race makes two that are alike. */
  private @Nullable Context context;

  IncomingCall(HandlerCall<?, ?> call) {
    this.call = call;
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
    return call.handler.name();
  }

  /** What travels in each direction. */
  public Kind kind() {
    return call.handler.kind();
  }

  /** Whether the call may have many results. */
  public boolean isStream() {
    return kind().streamsResults();
  }

  /** The connection that the call came on. */
  public Caller caller() {
    return call.runner.caller;
  }

  /** What the caller's interceptors put. Always empty on the plain dialect. */
  public Map<String, String> metadata() {
    return call.metadata;
  }

  /**
   * The time until the deadline, which calls made by the handler inherit; zero once it has passed.
   * A call that streams has one only if its caller gave it one.
   */
  public Optional<Duration> timeLeft() {
    return call.hasDeadline()
        ? Optional.of(Duration.ofNanos(Math.max(0, nanosLeft())))
        : Optional.empty();
  }

  /**
   * Whether nobody wants the result any more: the caller cancelled or went away, the deadline
   * passed, or the server closed. Blocking work, which is never interrupted, may look at this.
   */
  public boolean isCancelled() {
    return call.isCancelled();
  }

  /**
   * Sets an entry of the metadata that goes back ahead of the results, or with the end if there is
   * no result. A caller on the plain dialect, or of Ringcall 0.1.0, does not get it. Keys that
   * begin with {@code :bulk-} are reserved for the gRPC adapter, which may send up to 1 MiB.
   *
   * @throws IllegalStateException after the first result, the end or {@link #sendReplyHeaders}
   * @throws IllegalArgumentException if the headers would exceed 8 KiB
   */
  public void putReplyHeader(String key, String value) {
    if (call.headersClosed) {
      throw tooLate("header", key, "its first result or sendReplyHeaders()");
    }
    reply().putHeader(key, value, this);
  }

  /** Sends the reply's headers now, even if there are none. Harmless once they have gone. */
  public void sendReplyHeaders() {
    if (!call.headersClosed) {
      reply().requireHeaders();
      call.sendHeadersSoon();
    }
  }

  /**
   * Sets an entry of the metadata that goes back when the handler completes or fails. A caller on
   * the plain dialect, or of Ringcall 0.1.0, does not get it. The keys that {@link #putReplyHeader}
   * reserves are reserved here too.
   *
   * @throws IllegalStateException after the end; {@code doOnTerminate} is in time, and {@code
   *     doFinally} is not
   * @throws IllegalArgumentException if the trailers would exceed 8 KiB
   */
  public void putReplyTrailer(String key, String value) {
    if (call.handlerDone) {
      throw tooLate("trailer", key, "its end");
    }
    reply().putTrailer(key, value, this);
  }

  @Override
  public String toString() {
    return function() + " from " + caller();
  }

  Context context() {
    Context made = context;
    if (made == null) {
      Context own = Context.of(IncomingCall.class, this);
      made = call.hasDeadline() ? HandlerContext.withDeadline(own, this::nanosLeft) : own;
      context = made;
    }
    return made;
  }

  private long nanosLeft() {
    return call.deadlineNanos - call.runner.loop.nanoTime();
  }

  private synchronized ReplyMetadata reply() {
    ReplyMetadata made = reply == null ? new ReplyMetadata() : reply;
    reply = made;
    return made;
  }

  private IllegalStateException tooLate(String what, String key, String moment) {
    return new IllegalStateException(
        "the reply %s '%s' of %s must be put before %s".formatted(what, key, this, moment));
  }
}
