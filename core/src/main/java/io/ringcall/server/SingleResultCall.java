package io.ringcall.server;

import io.ringcall.DeviceCallException.Reason;
import io.ringcall.internal.CallFailures;
import io.ringcall.internal.payload.Payloads;
import io.ringcall.internal.service.Handler;
import io.ringcall.internal.wire.Refusal;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.reactivestreams.Subscription;
import reactor.core.CoreSubscriber;
import reactor.core.Exceptions;
import reactor.core.Fuseable;
import reactor.core.publisher.Flux;

/** A running call with at most one result. */
final class SingleResultCall<A extends @Nullable Object, R> extends HandlerCall<A, R>
    implements Runnable {
  /** For a result from a thread of an interceptor's own, where nothing shows what follows it. */
  private static final long COMPLETION_WAIT_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

  // Each is only compared with the current thread, which never reads itself there by mistake.
  private @Nullable Thread relaying;
  private @Nullable Thread relayedOn;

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

  // A publisher that already has its outcome needs no subscription.
  @Override
  @SuppressWarnings("unchecked") // A scalar's value is its element.
  void subscribe(Publisher<? extends R> results, CoreSubscriber<R> subscriber) {
    if (wrapped || !(results instanceof Fuseable.ScalarCallable<?> scalar)) {
      results.subscribe(subscriber);
      return;
    }
    R value;
    try {
      value = (R) scalar.call();
    } catch (Throwable e) {
      subscriber.onError(Exceptions.unwrap(e));
      return;
    }
    if (value != null) {
      subscriber.onNext(value);
    }
    subscriber.onComplete();
  }

  @Override
  Flux<R> toInterceptors(Publisher<? extends R> results) {
    return new SoleResult<>(this, results);
  }

  /** Passes the handler's result and a completion through the interceptors. Any thread. */
  void relay(R value, CoreSubscriber<? super R> interceptors) {
    Thread thread = Thread.currentThread();
    relaying = thread;
    try {
      interceptors.onNext(value);
      interceptors.onComplete();
    } finally {
      relaying = null;
      if (relayedOn == thread && !handlerDone) {
        runner.loop.post(this::onComplete);
      }
    }
  }

  /**
   * An interceptor may put a trailer as the completion passes through it, so a result waits for a
   * completion that is right behind it, but not for one that an interceptor holds back.
   */
  @Override
  public void onNext(R value) {
    if (result != null || handlerDone) {
      return;
    }
    result = value;
    headersClosed = true;
    if (!wrapped) {
      onComplete();
    } else if (relaying == Thread.currentThread()) {
      relayedOn = Thread.currentThread();
    } else if (runner.loop.inLoop()) {
      runner.loop.post(this::onComplete);
    } else {
      runner.loop.post(
          () -> runner.loop.newAlarm(this::onComplete).setAfter(COMPLETION_WAIT_NANOS));
    }
  }

  @Override
  public void onError(Throwable failure) {
    if (result != null || handlerDone) {
      onLateFailure(failure);
    } else {
      error = failure;
    }
    onComplete();
  }

  void onLateFailure(Throwable failure) {
    runner.log.error(
        "the handler of " + handler.name() + " failed after its result", failure, this);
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
    // There was memory for it when the handler started, and it may be a view of the request.
    if (!wrapped && handler.mode() == Handler.Mode.NOW) {
      return false;
    }
    try {
      return result != null && responder.isHeldBy(this) && responder.holdUntilRoom(result, this);
    } catch (Refusal noMemory) {
      result = null;
      error = noMemory;
      return false;
    }
  }
}
