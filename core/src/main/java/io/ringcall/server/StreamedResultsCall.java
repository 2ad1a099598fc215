package io.ringcall.server;

import io.ringcall.internal.flow.ItemSender;
import io.ringcall.internal.loop.Activity;
import io.ringcall.internal.payload.Payloads;
import io.ringcall.internal.payload.SlotWriter;
import io.ringcall.internal.service.Handler;
import io.ringcall.internal.wire.Status;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.reactivestreams.Subscription;
import reactor.core.publisher.Flux;

/** A running call with many results: it feeds the handler's publisher to an {@link ItemSender}. */
final class StreamedResultsCall<A extends @Nullable Object, R> extends HandlerCall<A, R>
    implements ItemSender.Owner<R> {
  private final NativeResponder stream;
  private final ItemSender<R> results;

  StreamedResultsCall(
      CallRunner runner, Handler<A, R> handler, Request request, NativeResponder stream) {
    super(runner, handler, request, stream);
    this.stream = stream;
    this.results = new ItemSender<>(runner.loop, this, Activity.Kind.HANDLER, handler.function());
    results.open(stream.end, stream.id, request.demand);
  }

  @Override
  void onSubscribed(Subscription subscription) {
    results.onSource(subscription::request);
  }

  @Override
  Flux<R> toInterceptors(Publisher<? extends R> items) {
    return Flux.from(items);
  }

  // What a source emitted after onSubscribe must count as unsent before another stream starts.
  @Override
  void afterSubscribing() {
    results.sendQueued();
  }

  @Override
  public void onNext(R item) {
    headersClosed = true;
    results.offer(item);
  }

  @Override
  public void onError(Throwable failure) {
    markHandlerDone();
    results.finish(failure);
  }

  @Override
  public void onComplete() {
    markHandlerDone();
    results.finish(null);
  }

  @Override
  void credit(long items, long bytes) {
    results.credit(items, bytes);
  }

  @Override
  void abort(int status) {
    results.stop();
    super.abort(status);
  }

  @Override
  public void beforeItem() {
    sendHeaders();
  }

  @Override
  public void encode(R item, SlotWriter payload) {
    Payloads.encodeResult(handler.function(), argument, item, payload);
  }

  @Override
  public void write(R item, SlotWriter payload) {
    runner.encode(handler, argument, item, payload, stream);
  }

  @Override
  public void onSourceEnded(@Nullable Throwable error) {
    if (finish()) {
      if (error == null) {
        stream.answer(Status.OK, "");
      } else {
        runner.answerFailure(handler, error, deadlineNanos, stream, this);
      }
      afterAnswer();
    }
  }

  @Override
  public void onSendFailed(Throwable error) {
    fail(error);
  }
}
