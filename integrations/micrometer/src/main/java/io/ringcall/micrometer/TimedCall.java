package io.ringcall.micrometer;

import io.micrometer.core.instrument.Clock;
import io.micrometer.core.instrument.LongTaskTimer;
import io.micrometer.core.instrument.Timer;
import io.micrometer.observation.Observation;
import io.ringcall.micrometer.CallTimers.FunctionMeters;
import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Subscription;
import reactor.core.CoreSubscriber;
import reactor.util.context.Context;

/**
 * Times a call without an observation. One is made after all, with the call's own start, if the
 * call does not succeed or if somebody takes it from the Reactor context. Any thread may signal.
 */
abstract class TimedCall<R> implements CoreSubscriber<R>, Subscription {
  private static final int RUNNING = 0;
  private static final int RECORDED = 1;

  /** The observation has taken over. */
  private static final int OBSERVED = 2;

  @SuppressWarnings("rawtypes") // A class literal has no type arguments.
  private static final AtomicIntegerFieldUpdater<TimedCall> STATE =
      AtomicIntegerFieldUpdater.newUpdater(TimedCall.class, "state");

  final CoreSubscriber<? super R> actual;

  private final FunctionMeters meters;
  private final boolean endsWithResult;
  private final LongTaskTimer.@Nullable Sample active;
  private final long startNanos;
  private volatile int state;

  @SuppressWarnings("NullAway.Init") // Set before the subscriber can request or cancel.
  private Subscription upstream;

  /** Guarded by this. */
  private @Nullable ObservedCall observed;

  /** Made on first use. A race makes two that are alike. */
  private @Nullable Context context;

  TimedCall(FunctionMeters meters, CoreSubscriber<? super R> actual) {
    this.meters = meters;
    this.endsWithResult = !meters.kind.streamsResults();
    this.actual = actual;
    this.active = meters.startActive();
    this.startNanos = meters.clock.monotonicTime();
  }

  /** Makes the observation, which has not started. */
  abstract ObservedCall observe();

  /** What the interceptor would add to the context, apart from the observation. */
  Context outerContext() {
    return actual.currentContext();
  }

  final Observation observation() {
    return observed().observation;
  }

  @Override
  public final Context currentContext() {
    Context made = context;
    if (made == null) {
      made = new LateObservationContext(outerContext(), this);
      context = made;
    }
    return made;
  }

  @Override
  public final void onSubscribe(Subscription subscription) {
    upstream = subscription;
    actual.onSubscribe(this);
  }

  @Override
  public final void request(long n) {
    upstream.request(n);
  }

  @Override
  public final void cancel() {
    if (state != RECORDED) {
      observed().onCancel();
    }
    upstream.cancel();
  }

  @Override
  public final void onNext(R result) {
    if (endsWithResult) {
      succeed();
    }
    actual.onNext(result);
  }

  @Override
  public final void onError(Throwable error) {
    if (state != RECORDED) {
      observed().onError(error);
    }
    actual.onError(error);
  }

  @Override
  public final void onComplete() {
    succeed();
    actual.onComplete();
  }

  private void succeed() {
    if (leave(RECORDED)) {
      meters.recordSuccess(startNanos);
    } else if (state == OBSERVED) {
      observed().onComplete();
    }
  }

  private boolean leave(int to) {
    boolean first = state == RUNNING && STATE.compareAndSet(this, RUNNING, to);
    if (first && active != null) {
      active.stop();
    }
    return first;
  }

  // One that is asked for after the end is never started, and so records nothing.
  private synchronized ObservedCall observed() {
    if (observed == null) {
      observed = observe();
      if (leave(OBSERVED)) {
        observed.start();
        if (!observed.observation.isNoop()) {
          observed.observation.getContext().put(Timer.Sample.class, Timer.start(new Backdated()));
        }
      }
    }
    return observed;
  }

  /** Gives a sample the call's start as its first reading. */
  private final class Backdated implements Clock {
    private boolean started;

    @Override
    public long wallTime() {
      return meters.clock.wallTime();
    }

    @Override
    public long monotonicTime() {
      long nanos = started ? meters.clock.monotonicTime() : startNanos;
      started = true;
      return nanos;
    }
  }
}
