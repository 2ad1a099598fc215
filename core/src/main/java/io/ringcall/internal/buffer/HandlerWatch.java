package io.ringcall.internal.buffer;

import org.reactivestreams.Subscription;
import reactor.core.CoreSubscriber;
import reactor.core.publisher.Operators;
import reactor.util.context.Context;

/**
 * Stands between a handler and its call, to learn when the handler is done. A publisher that is
 * cancelled never says so, and its thread may be in the middle of writing. So a cancel is kept back
 * from a handler that writes to the caller's own memory. Thread-safe.
 */
final class HandlerWatch<R> implements CoreSubscriber<R>, Subscription {
  private final CoreSubscriber<? super R> actual;
  private final Borrowing call;
  private final boolean oneResult;
  private volatile Subscription upstream = Operators.emptySubscription();
  private volatile boolean unwanted;
  private volatile boolean cancelled;
  private volatile boolean done;

  HandlerWatch(CoreSubscriber<? super R> actual, Borrowing call, boolean oneResult) {
    this.actual = actual;
    this.call = call;
    this.oneResult = oneResult;
  }

  boolean isDone() {
    return done;
  }

  boolean isRunning() {
    return !done && !cancelled;
  }

  @Override
  public Context currentContext() {
    return actual.currentContext();
  }

  @Override
  public void onSubscribe(Subscription subscription) {
    upstream = subscription;
    actual.onSubscribe(this);
  }

  @Override
  public void onNext(R result) {
    if (oneResult) {
      markDone();
    }
    if (!unwanted) {
      actual.onNext(result);
    }
  }

  @Override
  public void onError(Throwable error) {
    markDone();
    if (!unwanted) {
      actual.onError(error);
    }
  }

  @Override
  public void onComplete() {
    markDone();
    if (!unwanted) {
      actual.onComplete();
    }
  }

  private void markDone() {
    done = true;
    call.onHandlerDone();
  }

  @Override
  public void request(long count) {
    upstream.request(count);
  }

  @Override
  public void cancel() {
    unwanted = true;
    if (done || !call.isWrittenInPlace()) {
      cancelNow();
    }
  }

  void cancelNow() {
    unwanted = true;
    cancelled = true;
    upstream.cancel();
  }
}
