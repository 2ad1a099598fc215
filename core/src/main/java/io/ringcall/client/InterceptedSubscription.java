package io.ringcall.client;

import io.ringcall.DeviceCallException;
import io.ringcall.internal.CallFailures;
import io.ringcall.internal.Log;
import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Subscription;
import reactor.core.CoreSubscriber;
import reactor.core.publisher.Operators;
import reactor.util.context.Context;

/**
 * Stands between the outermost interceptor and the subscriber, so that a call which the
 * interceptors hold past its timeout can be failed. Any thread may signal.
 */
abstract class InterceptedSubscription<R> implements CoreSubscriber<R>, Subscription {
  @SuppressWarnings("rawtypes") // A class literal has no type arguments.
  private static final AtomicReferenceFieldUpdater<InterceptedSubscription, Subscription> UPSTREAM =
      AtomicReferenceFieldUpdater.newUpdater(
          InterceptedSubscription.class, Subscription.class, "upstream");

  final CoreSubscriber<? super R> actual;
  final Interception<R> interception;
  private volatile @Nullable Subscription upstream;

  private InterceptedSubscription(Interception<R> interception, CoreSubscriber<? super R> actual) {
    this.interception = interception;
    this.actual = actual;
  }

  static <R> InterceptedSubscription<R> of(
      Interception<R> interception, CoreSubscriber<? super R> actual, boolean streams) {
    return streams ? new Many<>(interception, actual) : new One<>(interception, actual);
  }

  /** Gives the subscriber the timer's failure, which may race with a result. */
  abstract void interrupt(DeviceCallException failure);

  /** Returns whether the interceptors' last signal may pass. */
  final boolean end() {
    return interception.release() || interception.isReleased();
  }

  /** Cancels the interceptors, whose last signal will not pass, and gives this in its place. */
  final void expire(DeviceCallException failure) {
    Subscription subscription = UPSTREAM.getAndSet(this, Operators.cancelledSubscription());
    if (subscription == null) {
      Operators.error(actual, failure);
      return;
    }
    try {
      subscription.cancel();
    } finally {
      interrupt(failure);
    }
  }

  @Override
  public final Context currentContext() {
    return actual.currentContext();
  }

  @Override
  public final void onSubscribe(Subscription subscription) {
    if (Operators.setOnce(UPSTREAM, this, subscription)) {
      actual.onSubscribe(this);
    }
  }

  @Override
  public void request(long n) {
    Subscription subscription = upstream;
    if (subscription != null) {
      subscription.request(n);
    }
  }

  @Override
  public final void cancel() {
    interception.release();
    Operators.terminate(UPSTREAM, this);
  }

  final boolean isCancelled() {
    return upstream == Operators.cancelledSubscription();
  }

  @Override
  public void onError(Throwable error) {
    if (end()) {
      actual.onError(
          error instanceof DeviceCallException failure ? asLocalFailure(failure) : error);
    }
  }

  // A handler that makes this call must not pass the interceptor's refusal on as its own.
  private static DeviceCallException asLocalFailure(DeviceCallException error) {
    return CallFailures.refusalIn(error) == null
        ? error
        : DeviceCallException.of(
            error.reason(), error.status(), error.mayHaveRun(), Log.describe(error), null);
  }

  /** Keeps a single result until the completion, as {@code singleOrEmpty} does. */
  private static final class One<R> extends InterceptedSubscription<R> {
    private @Nullable R result;
    private boolean done;

    One(Interception<R> interception, CoreSubscriber<? super R> actual) {
      super(interception, actual);
    }

    @Override
    public void request(long n) {
      if (Operators.validate(n)) {
        super.request(Long.MAX_VALUE);
      }
    }

    @Override
    public void onNext(R value) {
      if (done || isCancelled()) {
        Operators.onDiscard(value, currentContext());
      } else if (result == null) {
        result = value;
      } else {
        cancel();
        Operators.onDiscard(value, currentContext());
        onError(new IndexOutOfBoundsException("an interceptor gave a single call two results"));
      }
    }

    @Override
    public void onError(Throwable error) {
      if (!done) {
        done = true;
        Operators.onDiscard(result, currentContext());
        super.onError(error);
      }
    }

    @Override
    public void onComplete() {
      if (done) {
        return;
      }
      done = true;
      if (!end() || isCancelled()) {
        Operators.onDiscard(result, currentContext());
        return;
      }
      if (result != null) {
        actual.onNext(result);
      }
      actual.onComplete();
    }

    @Override
    void interrupt(DeviceCallException failure) {
      actual.onError(failure);
    }
  }

  private static final class Many<R> extends InterceptedSubscription<R> {
    /** For the results that an interceptor gives while the timer may still signal. */
    private final CoreSubscriber<R> serialized;

    Many(Interception<R> interception, CoreSubscriber<? super R> actual) {
      super(interception, actual);
      this.serialized = Operators.serialize(actual);
    }

    @Override
    public void onNext(R item) {
      if (interception.isReleased()) {
        actual.onNext(item);
      } else {
        serialized.onNext(item);
      }
    }

    @Override
    public void onComplete() {
      if (end()) {
        actual.onComplete();
      }
    }

    @Override
    void interrupt(DeviceCallException failure) {
      serialized.onError(failure);
    }
  }
}
