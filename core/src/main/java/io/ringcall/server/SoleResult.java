package io.ringcall.server;

import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.reactivestreams.Subscription;
import reactor.core.CoreSubscriber;
import reactor.core.publisher.Flux;
import reactor.util.context.Context;

/**
 * A handler's one result as interceptors see it. The completion follows it at once, on the same
 * thread, so the result can wait for the interceptors' trailers without waiting for the handler.
 */
final class SoleResult<R> extends Flux<R> {
  private final SingleResultCall<?, R> call;
  private final Publisher<? extends R> handler;

  SoleResult(SingleResultCall<?, R> call, Publisher<? extends R> handler) {
    this.call = call;
    this.handler = handler;
  }

  @Override
  public void subscribe(CoreSubscriber<? super R> actual) {
    handler.subscribe(new Relay<>(call, actual));
  }

  /** It is the subscription too, so that no operator can fuse with the handler and pass it by. */
  private static final class Relay<R> implements CoreSubscriber<R>, Subscription {
    private final SingleResultCall<?, R> call;
    private final CoreSubscriber<? super R> actual;
    private @Nullable Subscription upstream;
    private boolean done;

    Relay(SingleResultCall<?, R> call, CoreSubscriber<? super R> actual) {
      this.call = call;
      this.actual = actual;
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
    public void request(long n) {
      if (upstream != null) {
        upstream.request(n);
      }
    }

    @Override
    public void cancel() {
      if (upstream != null) {
        upstream.cancel();
      }
    }

    @Override
    public void onNext(R result) {
      if (!done) {
        done = true;
        call.relay(result, actual);
      }
    }

    @Override
    public void onError(Throwable failure) {
      if (done) {
        call.onLateFailure(failure);
      } else {
        done = true;
        actual.onError(failure);
      }
    }

    @Override
    public void onComplete() {
      if (!done) {
        done = true;
        actual.onComplete();
      }
    }
  }
}
