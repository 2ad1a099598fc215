package io.ringcall.internal.caller;

import io.ringcall.DeviceCallException;
import io.ringcall.DeviceCallException.Reason;
import io.ringcall.DeviceFunction;
import io.ringcall.DeviceFunction.Kind;
import io.ringcall.internal.CallFailures;
import io.ringcall.internal.Log;
import io.ringcall.internal.config.Values;
import io.ringcall.internal.flow.ItemSender;
import io.ringcall.internal.link.Peer;
import io.ringcall.internal.loop.Timed;
import io.ringcall.internal.payload.DeclaredErrors;
import io.ringcall.internal.payload.Payloads;
import io.ringcall.internal.payload.SlotReader;
import io.ringcall.internal.payload.SlotWriter;
import io.ringcall.internal.wire.Body;
import io.ringcall.internal.wire.Status;
import java.nio.ByteBuffer;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One call, of any kind, as the wire sees it. The same object is the command that hands it to the
 * loop, the node that waits for a slot and then holds one and, through the adapter that extends it,
 * whatever the user holds.
 *
 * <p>A call has two lifetimes. Its <em>listener's</em> is the adapter's business, and ends at the
 * first of result, error, cancel and deadline. Its <em>slot's</em> is {@link State}, and ends only
 * when the peer has answered, the connection is gone or, on a lossy link, the answer is long
 * overdue.
 *
 * <p>Owned by the thread that submits it, and from then on by the loop.
 */
public abstract class Exchange<A extends @Nullable Object, R extends @Nullable Object>
    extends Timed<Exchange<?, ?>> implements Runnable {
  /** Where the exchange is on its way to a slot and back. */
  enum State {
    /** It waits for a slot or a connection, or is on its way to the loop. */
    WAITING,
    /** Its arguments proved large while a connection held too many such, so it waits apart. */
    WAITING_FOR_MEMORY,
    /** It has been sent before and is to be sent again, so it waits ahead of newer calls. */
    TURNED_AWAY,
    /** It holds a slot of its connection. */
    IN_FLIGHT,
    /**
     * Its deadline passed in flight, and {@code deadlineNanos} now bounds the wait for its slot.
     */
    OVERDUE,
    /** It holds nothing, and no longer counts among the device's calls. */
    RETIRED
  }

  /** Replaced, by the loop, only to add {@link Attempts}. Any thread may read either. */
  protected Route route;

  protected final DeviceFunction<A, R> function;
  final A argument;

  /** Null unless a direction is streamed. */
  final @Nullable ExchangeStreams streams;

  State state = State.WAITING;

  /** The connection that holds its slot. */
  @Nullable Connection connection;

  int id;
  boolean deadlineInherited;

  /** How {@link DeviceCounters} counts it among the waiting. A byte, as the object has no more. */
  byte countedAs;

  /** The listener completed when the request was sent, which is not the same as giving up. */
  private boolean forgotten;

  @SuppressWarnings("this-escape") // The streams use the exchange only once it is submitted.
  protected Exchange(Route route, DeviceFunction<A, R> function, A argument) {
    this.route = route;
    this.function = function;
    this.argument = argument;
    this.streams = function.kind().streams() ? new ExchangeStreams(this) : null;
  }

  // What an adapter implements. None of it may throw.

  /** Whether the listener has cancelled, or has had {@link #onEnd}. */
  protected abstract boolean hasEnded();

  /** Takes one of many results, which was asked for. */
  protected abstract void onItem(R item);

  /** Takes the end, once: an error, or success with the single result if there is one. */
  protected abstract void onEnd(@Nullable R result, @Nullable Throwable error);

  /** Connects the source of a streamed argument to its sender. Called once, on being sent. */
  protected void openSource(ItemSender<Object> sender) {}

  /** The source that {@link #openSource} connected is wanted no more. Called at most once. */
  protected void cancelSource() {}

  // What an adapter calls.

  /**
   * Makes the call. Once, from any thread.
   *
   * @param firstDemand the results wanted so far, if there may be many
   * @param inheritedNanos the time left to the handler that makes the call, or {@link
   *     Route#UNBOUNDED}
   */
  protected final void submit(long firstDemand, long inheritedNanos) {
    if (streams != null) {
      streams.results.addFirstDemand(firstDemand);
    }
    route.dispatcher().submit(this, inheritedNanos);
  }

  /** Makes a single call that this thread will block for. It may have ended when this returns. */
  protected final void submitAwaited(long inheritedNanos) {
    if (!BorrowedTurn.trySubmit(this, inheritedNanos)) {
      submit(1, inheritedNanos);
    }
  }

  /** The other end of the connection that holds its slot, or null. On the loop. */
  protected final @Nullable Peer peer() {
    return connection instanceof NativeConnection holder ? holder.peer() : null;
  }

  /** Asks for more of many results. Any thread. */
  protected final void requestResults(long count) {
    if (streams != null) {
      streams.results.request(count);
    }
  }

  /** The listener has cancelled. On the loop, and not from inside a codec. */
  protected final void abandon() {
    route.dispatcher().onCancelled(this);
    stopHelpers();
  }

  /** The command that hands it to the loop. */
  @Override
  public final void run() {
    route.dispatcher().start(this);
  }

  final void setDeadlines(long now, long inheritedNanos) {
    long own = route.timeoutNanos() - route.spentNanos();
    // A fire-and-forget call is meant to outlast the handler that makes it.
    long inherited = function.kind() == Kind.FIRE_AND_FORGET ? Route.UNBOUNDED : inheritedNanos;
    if (streams != null) {
      if (route.streamTimeoutNanos() != Route.UNBOUNDED) {
        long whole = route.streamTimeoutNanos() - route.spentNanos();
        streams.endByNanos = now + Math.min(inherited, whole);
        streams.endInherited = inherited < whole;
        own = Math.min(own, whole);
      }
      streams.openByNanos = now + Math.min(inherited, own);
    }
    deadlineInherited = inherited < own;
    deadlineNanos = now + Math.min(inherited, own);
  }

  final boolean isStream() {
    return streams != null;
  }

  final boolean hasKey() {
    return route.routing().keyHash().isPresent();
  }

  /** Null unless it has been retried or may be hedged. */
  final @Nullable Attempts attempts() {
    return route.routing().attempts();
  }

  final Attempts ownAttempts() {
    Attempts attempts = attempts();
    if (attempts == null) {
      attempts = new Attempts();
      route = route.withAttempts(attempts);
    }
    return attempts;
  }

  /** The request holds a slot. {@code whole} is false if its pieces are still to leave. */
  final void onSent(Connection on, boolean whole) {
    Route.ReplyListener listener = route.replyListener();
    if (listener != null) {
      listener.onSent(on.toString());
    }
    if (streams != null) {
      streams.openSource();
    } else if (whole && function.kind() == Kind.FIRE_AND_FORGET && !hasEnded()) {
      forgotten = true;
      end(null, null);
    }
  }

  /** Takes one of many results, and returns false if the listener did not get it. */
  final boolean onResultItem(Connection from, ByteBuffer buffer, int body, int length) {
    if (hasEnded()) {
      return false;
    }
    R item;
    try {
      item = decode(from, buffer, body, length);
    } catch (Throwable e) {
      from.cancel(this);
      fail(unreadable(from, e));
      return false;
    }
    onItem(item);
    return true;
  }

  /** Reads the reply that ends the exchange, frees its slot, and then tells the listener. */
  final void onReply(Connection from, int status, ByteBuffer buffer, int body, int length) {
    boolean unheard = hasEnded();
    R result = null;
    DeviceCallException error = null;
    if (status != Status.OK && status != Status.EMPTY) {
      error = failureIn(from, status, buffer, body, length);
    } else if (status == Status.OK && !unheard && !function.kind().streamsResults()) {
      try {
        result = decode(from, buffer, body, length);
      } catch (Throwable e) {
        error = unreadable(from, e);
      }
    }
    // Counted before the slot is free, so that whoever sees the slot sees the count.
    if (unheard) {
      onUnheard(error);
    }
    if (!unheard || forgotten) {
      route.dispatcher().balancer.onOutcome(from, error);
    }
    from.release(this);
    if (error != null && route.dispatcher().retries.takes(this, from, error)) {
      return;
    }
    if (!end(result, error) && !unheard) {
      onUnheard(error);
    }
  }

  final void onMetadata(Map<String, String> metadata, boolean trailers) {
    Route.ReplyListener listener = route.replyListener();
    if (listener != null && !hasEnded()) {
      listener.onMetadata(metadata, trailers);
    }
  }

  /** Returns the failure, or null if the arguments are now in {@code payload}. */
  final @Nullable DeviceCallException encode(SlotWriter payload, Connection on) {
    return encode(argument, payload, on);
  }

  final @Nullable DeviceCallException encode(A value, SlotWriter payload, Connection on) {
    try {
      Payloads.encodeArguments(on.resolve(function), value, payload);
    } catch (Throwable e) {
      String problem = "cannot write the arguments: " + Log.describe(e);
      return failure(on, Reason.BAD_ARGUMENTS, 0, false, problem, e);
    }
    if (payload.exceeded()) {
      String problem =
          "the arguments take %d bytes, and %s".formatted(payload.length(), on.limit());
      return failure(on, Reason.TOO_LARGE, 0, false, problem, null);
    }
    return null;
  }

  /** Finishes the sentence "no reply ...", while {@code deadlineNanos} is the one that passed. */
  final String describeDeadline() {
    ExchangeStreams ending =
        streams != null && deadlineNanos == streams.endByNanos ? streams : null;
    if (ending == null ? deadlineInherited : ending.endInherited) {
      return "by the deadline of the handler that made the call";
    }
    return ending != null
        ? "within " + Values.format(route.streamTimeoutNanos()) + " (withStreamTimeout)"
        : "within " + Values.format(route.timeoutNanos()) + " (timeout)";
  }

  final DeviceCallException failure(
      Object peer,
      Reason reason,
      int status,
      boolean mayHaveRun,
      String problem,
      @Nullable Throwable cause) {
    String message = function.name() + " on " + peer + ": " + problem;
    Attempts earlier = attempts();
    return earlier == null
        ? DeviceCallException.of(reason, status, mayHaveRun, message, cause)
        : DeviceCallException.of(
            reason, status, mayHaveRun || earlier.mayHaveRun, message + earlier.story(), cause);
  }

  final void fail(Object peer, Reason reason, boolean mayHaveRun, String problem) {
    fail(failure(peer, reason, 0, mayHaveRun, problem, null));
  }

  final void fail(Throwable error) {
    end(null, error);
  }

  /** Its request or its reply has been lost, and it has been retired. */
  final void retryOrFail(Connection from, DeviceCallException error) {
    if (!route.dispatcher().retries.takes(this, from, error)) {
      fail(error);
    }
  }

  /** Returns false if the listener had already ended. */
  final boolean end(@Nullable R result, @Nullable Throwable error) {
    stopHelpers();
    if (hasEnded()) {
      return false;
    }
    onEnd(result, error);
    return true;
  }

  private void stopHelpers() {
    if (streams != null) {
      streams.stop();
    }
    Attempts attempts = attempts();
    if (attempts != null && attempts.hedge != null && attempts.hedge.original == this) {
      attempts.hedge.withdraw();
    }
  }

  private void onUnheard(@Nullable DeviceCallException error) {
    if (forgotten) {
      if (error != null) {
        route.dispatcher().reportForgotten(function, error);
      }
    } else if (streams == null) {
      route.dispatcher().counters.countStaleReply();
    }
  }

  /** Throws what {@link #unreadable} explains. */
  private R decode(Connection from, ByteBuffer buffer, int body, int length) {
    SlotReader reader = from.reader();
    reader.open(buffer, body, length);
    try {
      R result = Payloads.decodeResult(from.resolve(function), argument, reader);
      if (result == null && Payloads.hasResult(function)) {
        throw new NullPointerException("the codec returned null");
      }
      return result;
    } finally {
      reader.close();
    }
  }

  private DeviceCallException unreadable(Connection from, Throwable cause) {
    String problem = "cannot read the result: " + Log.describe(cause);
    Reason reason = from.reader().exceededHeap() ? Reason.TOO_LARGE : Reason.PROTOCOL;
    return failure(from, reason, 0, true, problem, cause);
  }

  private DeviceCallException failureIn(
      Connection from, int status, ByteBuffer buffer, int body, int length) {
    if (status != Status.DECLARED_ERROR || length == 0) {
      return remoteFailure(from, status, Body.text(buffer, body, length), null);
    }
    SlotReader reader = from.reader();
    reader.open(buffer, body, length);
    try {
      DeclaredErrors.Received error = Payloads.errorsOf(from.resolve(function)).read(reader);
      return remoteFailure(from, Status.DECLARED_ERROR, error.text(), error.exception());
    } catch (Throwable e) {
      return unreadable(from, e);
    } finally {
      reader.close();
    }
  }

  private DeviceCallException remoteFailure(
      Connection from, int status, String text, @Nullable Throwable declared) {
    String problem = (text.isEmpty() ? Status.describe(status) : text) + " (status " + status + ")";
    Reason reason = CallFailures.reasonOf(status);
    return failure(from, reason, status, Status.mayHaveRun(status), problem, declared)
        .withText(text);
  }
}
