package io.ringcall.client;

import io.ringcall.DeviceCallException;
import io.ringcall.DeviceCallException.Reason;
import io.ringcall.DeviceFunction;
import io.ringcall.internal.CallFailures;
import io.ringcall.internal.Log;
import io.ringcall.internal.loop.Activity;
import io.ringcall.internal.loop.EventLoop;
import io.ringcall.internal.loop.Timed;
import io.ringcall.internal.payload.Payloads;
import io.ringcall.internal.payload.SlotReader;
import io.ringcall.internal.payload.SlotWriter;
import io.ringcall.internal.wire.Status;
import java.nio.ByteBuffer;
import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Subscription;
import reactor.core.CoreSubscriber;

/**
 * One subscription to a call or a stream. The same object is the subscription, the command that
 * hands it to the loop, and the node that waits for a slot and then holds one.
 *
 * <p>It has two lifetimes. The subscriber's ends at the first of result, error, cancel and
 * deadline. Any thread may cancel; only the exchange's owner signals, which is the requesting
 * thread until it hands the exchange over, and then the loop. The slot's lifetime is the loop's
 * business alone, and ends when the peer has answered or the connection is gone.
 */
abstract class Exchange<A extends @Nullable Object, R extends @Nullable Object>
    extends Timed<Exchange<?, ?>> implements Subscription, Runnable {
  private static final int STARTED = 1;
  private static final int CANCELLED = 2;

  @SuppressWarnings("rawtypes") // A class literal has no type arguments.
  private static final AtomicIntegerFieldUpdater<Exchange> STATE =
      AtomicIntegerFieldUpdater.newUpdater(Exchange.class, "state");

  final Route route;
  final DeviceFunction<A, R> function;
  final A argument;
  private final CoreSubscriber<? super R> actual;
  private volatile int state;

  /** The subscriber has had its last signal. To all but the owner this is only a hint. */
  private boolean terminated;

  /** The connection that holds its slot. This field and those below are the loop's. */
  @Nullable Connection connection;

  int id;
  boolean deadlineInherited;

  /** Its deadline has passed, and {@link #deadlineNanos} now bounds the wait for the slot. */
  boolean overdue;

  /** A closing service turned it away, so it waits again, ahead of newer calls. */
  boolean turnedAway;

  /** Its arguments proved large while a connection held too many such, so it waits apart. */
  boolean bulky;

  Exchange(
      Route route, DeviceFunction<A, R> function, A argument, CoreSubscriber<? super R> actual) {
    this.route = route;
    this.function = function;
    this.argument = argument;
    this.actual = actual;
  }

  abstract boolean isStream();

  /** The request has been committed to {@link #connection}. */
  abstract void onSent();

  /** Reads the reply that ends the exchange, frees its slot, and then tells the subscriber. */
  abstract void onReply(Connection from, int status, ByteBuffer buffer, int body, int length);

  /** The command that hands it to the loop. */
  @Override
  public final void run() {
    route.dispatcher().start(this);
  }

  @Override
  public final void cancel() {
    if (!terminated && mark(CANCELLED) == STARTED) {
      // Always a command: a codec may be the one that cancels, in the middle of a frame.
      route.dispatcher().loop.post(this::onCancelled);
    }
  }

  // A cancel that lost the race must not stop a fire-and-forget call, which has completed.
  private void onCancelled() {
    if (!terminated) {
      route.dispatcher().onCancelled(this);
    }
  }

  /** Returns true, once, for the demand that starts the exchange. */
  final boolean markStarted() {
    return mark(STARTED) == 0;
  }

  final boolean hasEnded() {
    return terminated || (state & CANCELLED) != 0;
  }

  final CoreSubscriber<? super R> subscriber() {
    return actual;
  }

  /** Returns the failure, or null if the arguments are now in {@code payload}. */
  final @Nullable DeviceCallException encode(SlotWriter payload, Connection on) {
    try {
      Payloads.encodeArguments(function, argument, payload);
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

  /** Throws what {@link #unreadable} explains. */
  final R decode(SlotReader reader, ByteBuffer buffer, int body, int length) {
    reader.open(buffer, body, length);
    try {
      R result = Payloads.decodeResult(function, argument, reader);
      if (result == null && Payloads.hasResult(function)) {
        throw new NullPointerException("the codec returned null");
      }
      return result;
    } finally {
      reader.close();
    }
  }

  final DeviceCallException unreadable(Connection from, Throwable cause) {
    String problem = "cannot read the result: " + Log.describe(cause);
    return failure(from, Reason.PROTOCOL, 0, true, problem, cause);
  }

  final DeviceCallException remoteFailure(Connection from, int status, String text) {
    String problem = (text.isEmpty() ? Status.describe(status) : text) + " (status " + status + ")";
    return failure(
        from, CallFailures.reasonOf(status), status, Status.mayHaveRun(status), problem, null);
  }

  final DeviceCallException failure(
      Object peer,
      Reason reason,
      int status,
      boolean mayHaveRun,
      String problem,
      @Nullable Throwable cause) {
    String message = function.name() + " on " + peer + ": " + problem;
    return DeviceCallException.of(reason, status, mayHaveRun, message, cause);
  }

  /** Returns false if the subscriber had already ended. The same holds for the methods below. */
  final boolean fail(Object peer, Reason reason, boolean mayHaveRun, String problem) {
    return !hasEnded() && fail(failure(peer, reason, 0, mayHaveRun, problem, null));
  }

  final boolean fail(DeviceCallException error) {
    return end(null, error);
  }

  /**
   * Fails an exchange that was refused on the spot. On the loop that is a command of its own, so
   * that a subscriber that tries again for ever cannot keep the loop from turning.
   */
  final void refuse(DeviceCallException error) {
    EventLoop loop = route.dispatcher().loop;
    if (!loop.inLoop() || !loop.post(() -> fail(error))) {
      fail(error);
    }
  }

  /** Emits the value, if there is one, and completes. */
  final boolean complete(@Nullable R value) {
    return end(value, null);
  }

  /** Emits one of a stream's items. A subscriber that throws has cancelled. */
  final void emit(R item) {
    if (!signal(item, null, false)) {
      cancel();
    }
  }

  private boolean end(@Nullable R value, @Nullable DeviceCallException error) {
    if (hasEnded()) {
      return false;
    }
    terminated = true;
    signal(value, error, true);
    return true;
  }

  private boolean signal(@Nullable R value, @Nullable DeviceCallException error, boolean last) {
    Activity activity = route.dispatcher().activityOfThisThread();
    if (activity != null) {
      activity.enter(Activity.Kind.SUBSCRIBER, function.name());
    }
    try {
      if (value != null) {
        actual.onNext(value);
      }
      if (error != null) {
        actual.onError(error);
      } else if (last) {
        actual.onComplete();
      }
      return true;
    } catch (Throwable e) {
      Log.error("the subscriber of " + function.name() + " threw; other calls go on", e);
      return false;
    } finally {
      if (activity != null) {
        activity.exit();
      }
    }
  }

  /** Sets a bit, and returns the state that it displaced. */
  private int mark(int bit) {
    while (true) {
      int before = state;
      if ((before & bit) != 0 || STATE.compareAndSet(this, before, before | bit)) {
        return before;
      }
    }
  }
}
