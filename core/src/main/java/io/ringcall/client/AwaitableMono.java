package io.ringcall.client;

import io.ringcall.internal.caller.Route;
import io.ringcall.internal.loop.EventLoop;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Subscription;
import reactor.core.CoreSubscriber;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;
import reactor.util.context.Context;

/**
 * A call that tells its subscription when the subscribing thread is going to block for it, so that
 * this thread can do the call's work itself. The waiting is still Reactor's.
 */
abstract class AwaitableMono<R> extends Mono<R> {
  abstract Route route();

  @Override
  public final @Nullable R block() {
    return mayTurnLoop() ? awaited().block() : super.block();
  }

  @Override
  public final @Nullable R block(Duration timeout) {
    return mayTurnLoop() ? awaited().block(timeout) : super.block(timeout);
  }

  @Override
  public final Optional<R> blockOptional() {
    return mayTurnLoop() ? awaited().blockOptional() : super.blockOptional();
  }

  @Override
  public final Optional<R> blockOptional(Duration timeout) {
    return mayTurnLoop() ? awaited().blockOptional(timeout) : super.blockOptional(timeout);
  }

  private boolean mayTurnLoop() {
    EventLoop loop = route().dispatcher().loop;
    return loop.driver().lends() || loop.inLoop();
  }

  private Mono<R> awaited() {
    return new Mono<>() {
      @Override
      public void subscribe(CoreSubscriber<? super R> actual) {
        // Reactor is about to refuse to wait in either case.
        boolean waits =
            !Schedulers.isInNonBlockingThread() && !Thread.currentThread().isInterrupted();
        AwaitableMono.this.subscribe(waits ? new Waiter<>(actual) : actual);
      }
    };
  }

  /** Marks the subscriber of a thread that will block. */
  record Waiter<R>(CoreSubscriber<? super R> actual) implements CoreSubscriber<R> {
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
      actual.onNext(result);
    }

    @Override
    public void onError(Throwable error) {
      actual.onError(error);
    }

    @Override
    public void onComplete() {
      actual.onComplete();
    }
  }
}
