package io.ringcall.server;

import io.ringcall.internal.loop.EventLoop;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Subscription;
import reactor.core.CoreSubscriber;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Operators;

/**
 * A streamed argument as its handler sees it: a {@code Flux} for one subscriber, which may
 * subscribe, request and cancel on any thread, and is signalled on the loop.
 */
final class ArgumentFlux extends Flux<Object> implements Subscription {
  private final EventLoop loop;
  private final String function;
  private final ArgumentStream stream;
  private final AtomicBoolean subscribed = new AtomicBoolean();
  private volatile boolean cancelled;

  // The loop's. An end that comes before the subscriber is kept for it.
  private @Nullable CoreSubscriber<Object> actual;
  private boolean emitting;
  private boolean ended;
  private @Nullable Throwable error;

  ArgumentFlux(EventLoop loop, String function, ArgumentStream stream) {
    this.loop = loop;
    this.function = function;
    this.stream = stream;
  }

  @Override
  public void subscribe(CoreSubscriber<Object> subscriber) {
    if (subscribed.getAndSet(true)) {
      String problem =
          "the items of %s can be subscribed to only once; use publish(), share() or cache() for more"
              .formatted(function);
      Operators.error(subscriber, new IllegalStateException(problem));
      return;
    }
    subscriber.onSubscribe(this);
    // A loop that has stopped has ended every call, and will not touch this object again.
    if (!loop.post(() -> attach(subscriber))) {
      attach(subscriber);
    }
  }

  @Override
  public void request(long n) {
    if (Operators.validate(n)) {
      stream.request(n);
    }
  }

  @Override
  public void cancel() {
    if (!cancelled) {
      cancelled = true;
      loop.post(this::detach);
    }
  }

  void emit(Object item) {
    if (actual == null || cancelled) {
      return;
    }
    emitting = true;
    try {
      actual.onNext(item);
    } finally {
      emitting = false;
    }
    if (ended) {
      end(error);
    }
  }

  /** Completes the subscriber, or fails it if {@code failure} is set. */
  void end(@Nullable Throwable failure) {
    ended = true;
    error = failure;
    if (emitting) {
      // The handler has answered from inside onNext, and signals must not nest.
      return;
    }
    CoreSubscriber<Object> subscriber = actual;
    actual = null;
    if (subscriber == null || cancelled) {
      return;
    }
    if (failure == null) {
      subscriber.onComplete();
    } else {
      subscriber.onError(failure);
    }
  }

  private void attach(CoreSubscriber<Object> subscriber) {
    if (cancelled) {
      return;
    }
    actual = subscriber;
    if (ended) {
      end(error);
    } else {
      stream.onSubscribed();
    }
  }

  private void detach() {
    actual = null;
    stream.onCancelled();
  }
}
