package io.ringcall.testkit;

import io.ringcall.DeviceCallException;
import io.ringcall.DeviceCallException.Reason;
import io.ringcall.server.IncomingCall;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.FluxSink;

/**
 * A call that has reached a {@link ScriptedDevice}. It is held, with its slot, until the test ends
 * it or the caller gives up.
 *
 * <p>Ending a call twice throws {@link IllegalStateException}. Ending one that was cancelled does
 * nothing, as a real service's late answer would. Thread-safe.
 */
public final class ScriptedCall {
  private enum State {
    HELD,
    ENDED,
    CANCELLED
  }

  private final IncomingCall incoming;
  private final List<@Nullable Object> arguments;
  private final Class<?> resultType;
  private final FluxSink<Object> results;
  private final Runnable dropConnections;
  private final AtomicReference<State> state = new AtomicReference<>(State.HELD);
  private final @Nullable ScriptedItems items;

  ScriptedCall(
      List<@Nullable Object> arguments,
      @Nullable Flux<Object> items,
      Class<?> resultType,
      FluxSink<Object> results,
      Runnable dropConnections) {
    this.incoming = IncomingCall.from(results.contextView());
    this.arguments = arguments;
    this.resultType = resultType;
    this.results = results;
    this.dropConnections = dropConnections;
    results.onCancel(() -> state.compareAndSet(State.HELD, State.CANCELLED));
    this.items = items == null ? null : new ScriptedItems(items, this::onItemsFailed);
  }

  /** The function's name. */
  public String function() {
    return incoming.function();
  }

  /** The decoded arguments: a method's in order, or a {@code DeviceFunction}'s one, if any. */
  public List<@Nullable Object> arguments() {
    return arguments;
  }

  /**
   * The streamed argument, which {@link #arguments} leaves out.
   *
   * @throws IllegalStateException if the function has none
   */
  public ScriptedItems items() {
    if (items == null) {
      throw new IllegalStateException(this + " streams no argument");
    }
    return items;
  }

  /** What the caller's interceptors put. */
  public Map<String, String> metadata() {
    return incoming.metadata();
  }

  /**
   * Whether the caller cancelled, timed out or went away, or its source of items failed, before the
   * test ended the call.
   */
  public boolean isCancelled() {
    return state.get() == State.CANCELLED;
  }

  /** As {@link IncomingCall#putReplyHeader}. */
  public ScriptedCall putReplyHeader(String key, String value) {
    return ifHeld(() -> incoming.putReplyHeader(key, value));
  }

  /** As {@link IncomingCall#sendReplyHeaders}. */
  public ScriptedCall sendReplyHeaders() {
    return ifHeld(incoming::sendReplyHeaders);
  }

  /** As {@link IncomingCall#putReplyTrailer}. */
  public ScriptedCall putReplyTrailer(String key, String value) {
    return ifHeld(() -> incoming.putReplyTrailer(key, value));
  }

  /**
   * Sends a result and ends the call. For a stream, this is its last item.
   *
   * @throws IllegalArgumentException if the method's result has another class
   */
  public void answer(Object result) {
    checkType(result);
    if (end()) {
      results.next(result).complete();
    }
  }

  /**
   * Sends one item of a stream, as soon as the caller asks for it, and keeps the stream open.
   *
   * @throws IllegalArgumentException if the method's items have another class
   */
  public ScriptedCall emit(Object item) {
    if (!incoming.isStream()) {
      throw new IllegalStateException(this + " is no stream; use answer");
    }
    checkType(item);
    return ifHeld(() -> results.next(item));
  }

  /** Ends a stream, answers a {@code Mono<Void>}, or makes any other {@code Mono} empty. */
  public void complete() {
    if (end()) {
      results.complete();
    }
  }

  /** Fails as a handler does with {@link DeviceCallException#withStatus}. */
  public void fail(int status, String text) {
    fail(ScriptedStatus.own(status, text));
  }

  /**
   * Fails as a service does for this reason, with the {@code mayHaveRun()} that goes with it.
   *
   * @throws IllegalArgumentException for {@link Reason#CLOSED}, which no service sends
   */
  public void fail(Reason reason) {
    fail(ScriptedStatus.disguise(reason));
  }

  /**
   * Fails as a handler does that throws this. The caller gets an exception that the method declares
   * as itself.
   */
  public void fail(Throwable failure) {
    Objects.requireNonNull(failure, "failure");
    if (end()) {
      results.error(failure);
    }
  }

  /**
   * Loses the connection, as if the service had crashed. Every call that is held fails as {@link
   * Reason#UNAVAILABLE}, may have run; the device reconnects after its back-off.
   */
  public void drop() {
    if (end()) {
      dropConnections.run();
    }
  }

  @Override
  public String toString() {
    return function() + arguments;
  }

  boolean isHeld() {
    return state.get() == State.HELD;
  }

  // The caller has given the call up, so it ends as a handler's would that passes the error on.
  private void onItemsFailed(Throwable error) {
    if (state.compareAndSet(State.HELD, State.CANCELLED)) {
      results.error(error);
    }
  }

  private ScriptedCall ifHeld(Runnable step) {
    if (checkNotEnded(state.get())) {
      step.run();
    }
    return this;
  }

  private boolean end() {
    return checkNotEnded(state.compareAndExchange(State.HELD, State.ENDED));
  }

  /** Returns whether anyone is still listening. */
  private boolean checkNotEnded(@Nullable State found) {
    if (found == State.ENDED) {
      throw new IllegalStateException("the test has already ended " + this);
    }
    return found == State.HELD;
  }

  private void checkType(Object result) {
    if (!resultType.isInstance(Objects.requireNonNull(result, "for no result, use complete"))) {
      throw new IllegalArgumentException(
          "%s gives %s, not %s"
              .formatted(this, resultType.getTypeName(), result.getClass().getTypeName()));
    }
  }
}
