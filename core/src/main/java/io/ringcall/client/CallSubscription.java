package io.ringcall.client;

import io.ringcall.DeviceFunction;
import io.ringcall.internal.HandlerContext;
import io.ringcall.internal.caller.Exchange;
import io.ringcall.internal.caller.Route;
import io.ringcall.internal.loop.Activity;
import io.ringcall.internal.loop.EventLoop;
import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Subscription;
import reactor.core.CoreSubscriber;
import reactor.core.Scannable;
import reactor.core.publisher.Operators;

/**
 * Reactor's adapter over an exchange: one subscription to a call's {@code Mono} or {@code Flux}.
 *
 * <p>Any thread may request and cancel. Only the exchange's owner signals, which is the requesting
 * thread until it submits the exchange, and then the loop.
 */
class CallSubscription<A extends @Nullable Object, R> extends Exchange<A, R>
    implements Subscription, Scannable {
  private static final int STARTED = 1;
  private static final int CANCELLED = 2;

  @SuppressWarnings("rawtypes") // A class literal has no type arguments.
  private static final AtomicIntegerFieldUpdater<CallSubscription> SIGNALS =
      AtomicIntegerFieldUpdater.newUpdater(CallSubscription.class, "signals");

  /** Replaced only before the exchange is submitted. */
  CoreSubscriber<? super R> actual;

  /** What the subscriber has done. */
  private volatile int signals;

  /** The subscriber has had its last signal. To all but the owner this is only a hint. */
  private boolean terminated;

  CallSubscription(
      Route route, DeviceFunction<A, R> function, A argument, CoreSubscriber<? super R> actual) {
    super(route, function, argument);
    this.actual = actual;
  }

  @Override
  public final void request(long n) {
    if (!Operators.validate(n)) {
      return;
    }
    if (mark(STARTED) == 0) {
      start(n, inheritDeadline());
    } else if (function.kind().streamsResults() && !hasEnded()) {
      requestResults(n);
    }
  }

  void start(long firstDemand, long inheritedNanos) {
    submit(firstDemand, inheritedNanos);
  }

  @Override
  public final void cancel() {
    if (!terminated && mark(CANCELLED) == STARTED) {
      // Always a command: a codec may be the one that cancels, in the middle of a frame.
      route.dispatcher().loop.post(this::onCancelled);
    }
  }

  @Override
  @SuppressWarnings("rawtypes") // Reactor's signature.
  public final @Nullable Object scanUnsafe(Attr key) {
    if (key == Attr.ACTUAL) {
      return actual;
    }
    if (key == Attr.CANCELLED) {
      return (signals & CANCELLED) != 0;
    }
    return key == Attr.TERMINATED ? (Object) terminated : null;
  }

  @Override
  public final String stepName() {
    return function.name();
  }

  // A cancel that lost the race must not stop a fire-and-forget call, which has completed.
  private void onCancelled() {
    if (!terminated) {
      abandon();
    }
  }

  @Override
  protected final boolean hasEnded() {
    return terminated || (signals & CANCELLED) != 0;
  }

  /** A subscriber that throws has cancelled. */
  @Override
  protected final void onItem(R item) {
    if (!signal(item, null, false)) {
      cancel();
    }
  }

  @Override
  protected void onEnd(@Nullable R result, @Nullable Throwable error) {
    terminated = true;
    signal(result, error, true);
  }

  private boolean signal(@Nullable R value, @Nullable Throwable error, boolean last) {
    EventLoop loop = route.dispatcher().loop;
    Activity activity = loop.inLoop() ? loop.activity() : null;
    if (activity != null) {
      loop.workFor(route.dispatcher().settings.classLoader());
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
      loop.log().error("the subscriber of " + function.name() + " threw; other calls go on", e);
      return false;
    } finally {
      if (activity != null) {
        activity.exit();
      }
    }
  }

  private long inheritDeadline() {
    LongSupplier nanosLeft = HandlerContext.deadlineFor(actual.currentContext());
    if (nanosLeft instanceof HandlerContext.BlockingRun handler) {
      actual = new InHandlerSubscriber<>(actual, handler);
    }
    return nanosLeft == null ? HandlerContext.NO_DEADLINE : nanosLeft.getAsLong();
  }

  /** Sets a bit, and returns the bits that it displaced. */
  private int mark(int bit) {
    while (true) {
      int before = signals;
      if ((before & bit) != 0 || SIGNALS.compareAndSet(this, before, before | bit)) {
        return before;
      }
    }
  }
}
