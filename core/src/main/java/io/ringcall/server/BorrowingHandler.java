package io.ringcall.server;

import io.ringcall.internal.HandlerScope;
import io.ringcall.internal.buffer.Borrower;
import io.ringcall.internal.buffer.Borrowing;
import io.ringcall.internal.loop.Activity;
import io.ringcall.internal.payload.BufferParameter;
import io.ringcall.internal.service.Handler.Mode;
import io.ringcall.internal.wire.Feature;
import io.ringcall.internal.wire.Refusal;
import io.ringcall.internal.wire.Status;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import reactor.core.CoreSubscriber;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Operators;

/** Runs the handler of a call that lends shared buffers, once their bytes are within reach. */
final class BorrowingHandler<A extends @Nullable Object, R> implements BlockingPool.Holder {
  private final HandlerCall<A, R> call;
  private final Borrowing borrowing;

  private BorrowingHandler(HandlerCall<A, R> call, Borrowing borrowing) {
    this.call = call;
    this.borrowing = borrowing;
  }

  /** On the loop, with the arguments decoded. Throws a {@link Refusal} if nothing can be lent. */
  static <A extends @Nullable Object, R> Publisher<R> serve(
      HandlerCall<A, R> call, List<BufferParameter> parameters, Flux<Object> items) {
    if (!(call.responder instanceof NativeResponder responder)
        || !responder.has(Feature.SHARED_BUFFERS)) {
      throw new Refusal(Status.BAD_ARGUMENTS, "this connection cannot carry a shared buffer");
    }
    if (!responder.isHeldBy(call)) {
      return Flux.empty();
    }
    A argument = call.argument;
    @Nullable Object[] arguments = (@Nullable Object[]) Objects.requireNonNull(argument);
    Borrowing borrowing = responder.borrowing;
    if (borrowing == null) {
      Borrower borrower = ((NativeSession) responder.end).borrower();
      boolean blocking = call.handler.mode() == Mode.BLOCKING;
      borrowing = new Borrowing(borrower, responder.id, parameters, arguments, blocking);
      responder.borrowing = borrowing;
      borrowing.fetch();
    }
    BorrowingHandler<A, R> handler = new BorrowingHandler<>(call, borrowing);
    return borrowing.serve(
        arguments,
        !call.handler.kind().streamsResults(),
        subscriber -> handler.run(argument, items, Operators.toCoreSubscriber(subscriber)));
  }

  /** The bytes may have come in a later turn, so this enters the handler as its call did. */
  private void run(A argument, Flux<Object> items, CoreSubscriber<? super R> subscriber) {
    CallRunner runner = call.runner;
    Publisher<? extends R> results;
    runner.useOwnLoader();
    runner.loop.activity().enter(Activity.Kind.HANDLER, call.handler.name());
    try {
      try {
        results =
            HandlerScope.in(subscriber.currentContext())
                .call(() -> call.apply(argument, items, this));
      } catch (Throwable e) {
        results = Flux.error(e);
      }
      results.subscribe(subscriber);
    } catch (Throwable fatalToReactor) {
      call.fail(fatalToReactor);
    } finally {
      runner.loop.activity().exit();
    }
  }

  @Override
  public PoolShares.Share share() {
    return call.share();
  }

  @Override
  public long nanosLeft() {
    return call.nanosLeft();
  }

  @Override
  public void onWorkQueued() {
    borrowing.onWorkQueued();
    call.onWorkQueued();
  }

  @Override
  public void onWorkOver() {
    borrowing.onWorkOver();
    call.onWorkOver();
  }
}
