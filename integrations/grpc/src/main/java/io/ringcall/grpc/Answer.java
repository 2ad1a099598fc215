package io.ringcall.grpc;

import io.grpc.Status;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Subscription;
import reactor.core.CoreSubscriber;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.MonoSink;
import reactor.core.publisher.Operators;
import reactor.util.context.ContextView;

/** The responses of a server call, as the publisher that Ringcall expects of a handler. */
sealed interface Answer {
  /** The answer of a function that has one result. */
  static Mono<Parcel> one(Function<ContextView, GrpcServerCall<?, ?>> opener) {
    return Mono.create(
        sink -> {
          GrpcServerCall<?, ?> call = opener.apply(sink.contextView());
          sink.onCancel(call::onCancelled);
          call.start(new One(call, sink));
        });
  }

  /** The answer of a function that has many. */
  static Flux<Parcel> many(Function<ContextView, GrpcServerCall<?, ?>> opener) {
    return new Flux<>() {
      @Override
      public void subscribe(CoreSubscriber<? super Parcel> subscriber) {
        GrpcServerCall<?, ?> call;
        try {
          call = opener.apply(subscriber.currentContext());
        } catch (RuntimeException e) {
          Operators.error(subscriber, e);
          return;
        }
        Many answer = new Many(call, subscriber);
        subscriber.onSubscribe(answer);
        answer.queue.attach(answer);
        call.start(answer);
      }
    };
  }

  void send(Parcel response);

  boolean isReady();

  default void setReadyThreshold(int bytes) {}

  /** Ends with this status after the responses, and then tells the call. At most once. */
  void close(Status status);

  /** Ends with this status at once. Any thread. */
  void abort(Status status);

  /** Holds the response until the status is known, since a failure has none. */
  final class One implements Answer {
    private final GrpcServerCall<?, ?> call;
    private final MonoSink<Parcel> sink;
    private @Nullable Parcel response;

    private One(GrpcServerCall<?, ?> call, MonoSink<Parcel> sink) {
      this.call = call;
      this.sink = sink;
      call.signalReady();
    }

    @Override
    public void send(Parcel only) {
      response = only;
    }

    @Override
    public boolean isReady() {
      return true;
    }

    @Override
    public void close(Status status) {
      if (call.claimEnd(status)) {
        if (status.isOk()) {
          sink.success(response);
        } else {
          abort(status);
        }
        call.onAnswered();
      }
    }

    @Override
    public void abort(Status status) {
      sink.error(GrpcStatuses.toFailure(status));
    }
  }

  /** Queues the responses until the stream asks for them. */
  final class Many implements Answer, Subscription, SendQueue.Sink {
    private final GrpcServerCall<?, ?> call;
    private final CoreSubscriber<? super Parcel> subscriber;
    private final SendQueue queue;
    private volatile Status status = Status.OK;

    private Many(GrpcServerCall<?, ?> call, CoreSubscriber<? super Parcel> subscriber) {
      this.call = call;
      // An abort may come on the loop while the application sends.
      this.subscriber = Operators.serialize(subscriber);
      this.queue = new SendQueue(call::signalReady);
    }

    @Override
    public void send(Parcel response) {
      queue.add(response);
    }

    @Override
    public boolean isReady() {
      return queue.isReady();
    }

    @Override
    public void setReadyThreshold(int bytes) {
      queue.setReadyThreshold(bytes);
    }

    @Override
    public void close(Status last) {
      status = last;
      queue.complete();
    }

    @Override
    public void abort(Status last) {
      queue.discard();
      subscriber.onError(GrpcStatuses.toFailure(last));
    }

    @Override
    public void request(long count) {
      queue.request(count);
    }

    @Override
    public void cancel() {
      queue.discard();
      call.onCancelled();
    }

    @Override
    public void onNext(Parcel response) {
      subscriber.onNext(response);
    }

    @Override
    public void onDrained() {
      if (call.claimEnd(status)) {
        if (status.isOk()) {
          subscriber.onComplete();
        } else {
          abort(status);
        }
        call.onAnswered();
      }
    }
  }
}
