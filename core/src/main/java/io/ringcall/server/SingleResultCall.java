package io.ringcall.server;

import io.ringcall.DeviceCallException.Reason;
import io.ringcall.internal.CallFailures;
import io.ringcall.internal.payload.Payloads;
import io.ringcall.internal.service.Handler;
import io.ringcall.internal.wire.Refusal;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Subscription;

/** A running call with at most one result. */
final class SingleResultCall<A extends @Nullable Object, R> extends HandlerCall<A, R>
    implements Runnable {
  // Written by the publisher's signals, which are serial, before the loop is told.
  private @Nullable R result;
  private @Nullable Throwable error;

  SingleResultCall(CallRunner runner, Handler<A, R> handler, Request request, Responder responder) {
    super(runner, handler, request, responder);
  }

  @Override
  void onSubscribed(Subscription subscription) {
    subscription.request(Long.MAX_VALUE);
  }

  @Override
  public void onNext(R value) {
    if (result == null && !handlerDone) {
      result = value;
      headersClosed = true;
      // An interceptor may still put a trailer, as the completion passes through it.
      if (runner.resources.interceptors.isEmpty()) {
        onComplete();
      }
    }
  }

  @Override
  public void onError(Throwable failure) {
    if (result != null || handlerDone) {
      runner.log.error(
          "the handler of " + handler.name() + " failed after its result", failure, this);
    } else {
      error = failure;
    }
    onComplete();
  }

  @Override
  public void onComplete() {
    if (handlerDone) {
      return;
    }
    markHandlerDone();
    if (runner.loop.inLoop() && !responder.isEncoding()) {
      run();
    } else {
      runner.loop.post(this);
    }
  }

  /** Answers, on the loop. */
  @Override
  public void run() {
    runner.useOwnLoader();
    if (waitsForMemory() || !finish()) {
      return;
    }
    if (error == null) {
      runner.limits.onAnswered(handler.function().id(), this);
      runner.answer(handler, argument, result, responder, this);
    } else {
      runner.answerFailure(handler, error, deadlineNanos, responder, this);
      if (isAnAnswer(error)) {
        runner.limits.onAnswered(handler.function().id(), this);
      } else {
        runner.limits.onAborted(handler.function().id(), this);
      }
    }
    afterAnswer();
  }

  /** Whether the handler meant the failure as its outcome, such as "not found". */
  private boolean isAnAnswer(Throwable failure) {
    Refusal meant = CallFailures.refusalIn(failure);
    return meant == null
        ? Payloads.errorsOf(handler.function()).find(failure) != null
        : CallFailures.reasonOf(meant.status) != Reason.OVERLOADED;
  }

  @Override
  void abort(int status) {
    runner.limits.onAborted(handler.function().id(), this);
    super.abort(status);
  }

  private boolean waitsForMemory() {
    try {
      return result != null && responder.isHeldBy(this) && responder.holdUntilRoom(result, this);
    } catch (Refusal noMemory) {
      result = null;
      error = noMemory;
      return false;
    }
  }
}
