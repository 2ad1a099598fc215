package io.ringcall.server;

import io.ringcall.internal.Log;
import io.ringcall.internal.service.Handler;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Subscription;

/** A running call with at most one result. */
final class UnaryCall<A extends @Nullable Object, R> extends HandlerCall<A, R> implements Runnable {
  // Written by the publisher's signals, which are serial, before the loop is told.
  private boolean signalled;
  private @Nullable R result;
  private @Nullable Throwable error;

  UnaryCall(CallRunner runner, Handler<A, R> handler, Request request, Ticket ticket) {
    super(runner, handler, request, ticket);
  }

  @Override
  void onSubscribed(Subscription subscription) {
    subscription.request(Long.MAX_VALUE);
  }

  @Override
  public void onNext(R value) {
    signal(value, null);
  }

  @Override
  public void onError(Throwable failure) {
    if (signalled) {
      Log.error("the handler of " + handler.name() + " failed after its result", failure);
    }
    signal(null, failure);
  }

  @Override
  public void onComplete() {
    signal(null, null);
  }

  private void signal(@Nullable R value, @Nullable Throwable failure) {
    if (signalled) {
      return;
    }
    signalled = true;
    result = value;
    error = failure;
    if (runner.loop.inLoop() && !ticket.isEncoding()) {
      run();
    } else {
      runner.loop.post(this);
    }
  }

  /** Answers, on the loop. */
  @Override
  public void run() {
    if (!finish()) {
      return;
    }
    if (error == null) {
      runner.answer(handler, argument, result, ticket);
    } else {
      runner.answerFailure(handler, error, deadlineNanos, ticket);
    }
    runner.afterCall();
  }
}
