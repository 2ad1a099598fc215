package io.ringcall.client;

import io.ringcall.internal.HandlerContext.BlockingRun;
import org.reactivestreams.Subscription;
import reactor.core.CoreSubscriber;
import reactor.util.context.Context;

/**
 * The subscriber of a call that a blocking handler made. It is signalled as if on that handler's
 * thread, so that the next call inherits the deadline even where no context leads to it, as after a
 * {@code CompletableFuture} or in {@code toStream()}.
 */
record InHandlerSubscriber<R>(CoreSubscriber<R> actual, BlockingRun handler)
    implements CoreSubscriber<R> {
  @Override
  public Context currentContext() {
    return actual.currentContext();
  }

  @Override
  public void onSubscribe(Subscription subscription) {
    actual.onSubscribe(subscription);
  }

  @Override
  public void onNext(R result) {
    handler.runAsPart(() -> actual.onNext(result));
  }

  @Override
  public void onError(Throwable error) {
    handler.runAsPart(() -> actual.onError(error));
  }

  @Override
  public void onComplete() {
    handler.runAsPart(actual::onComplete);
  }
}
