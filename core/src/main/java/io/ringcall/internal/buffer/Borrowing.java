package io.ringcall.internal.buffer;

import io.ringcall.internal.loop.Alarm;
import io.ringcall.internal.loop.EventLoop;
import io.ringcall.internal.payload.BufferParameter;
import io.ringcall.internal.wire.BufferTicket;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import reactor.core.CoreSubscriber;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.MonoSink;

/**
 * The buffers that one call lends to its handler. They arrive before the handler runs, and what it
 * wrote goes back before the call's end. They are given back with the reply or, if something may
 * still touch them then, later. Owned by the loop, unless a method says otherwise.
 */
public final class Borrowing {
  /** How long a handler that writes in place has to finish, before it is told of a cancel. */
  private static final long PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(1);

  final int id;
  private final Borrower borrower;
  private final EventLoop loop;
  private final List<BorrowedBuffer> loans = new ArrayList<>(1);

  /** More than one only if an interceptor runs the handler again. */
  private final List<HandlerWatch<?>> runs = new CopyOnWriteArrayList<>();

  private final AtomicInteger blockingWork = new AtomicInteger();

  /** The transfers and the handler's blocks that still use the memory. */
  private final AtomicInteger pins = new AtomicInteger();

  private final boolean blocking;
  private @Nullable Alarm patience;
  private volatile boolean ended;
  private boolean gaveUpWaiting;
  private boolean revoked;
  private boolean held;
  private boolean released;

  /** {@code arguments} has the tickets. Nothing is fetched yet. */
  public Borrowing(
      Borrower borrower,
      int id,
      List<BufferParameter> parameters,
      @Nullable Object[] arguments,
      boolean blocking) {
    this.borrower = borrower;
    this.loop = borrower.end.loop;
    this.id = id;
    this.blocking = blocking;
    for (BufferParameter parameter : parameters) {
      if (arguments[parameter.index()] instanceof BufferTicket ticket) {
        loans.add(new BorrowedBuffer(this, borrower, parameter, ticket));
      }
    }
  }

  public void fetch() {
    loans.forEach(BorrowedBuffer::fetch);
  }

  /** Runs the handler once {@code arguments} has the buffers in the place of their tickets. */
  public <R> Publisher<R> serve(
      @Nullable Object[] arguments, boolean oneResult, Publisher<R> handler) {
    Mono<Void> arrived = Mono.empty();
    for (BorrowedBuffer loan : loans) {
      arrived =
          arrived.then(
              Mono.fromFuture(loan.arrived, true)
                  .doOnNext(buffer -> arguments[loan.parameter.index()] = buffer)
                  .then());
    }
    Flux<R> results = arrived.thenMany(watched(handler, oneResult));
    if (loans.stream().noneMatch(loan -> loan.parameter.written())) {
      return results;
    }
    Mono<R> writtenBack = Mono.create(sink -> onLoop(() -> writeBack(sink)));
    return oneResult
        ? results.next().singleOptional().flatMap(one -> writtenBack.then(Mono.justOrEmpty(one)))
        : results.concatWith(writtenBack);
  }

  private <R> Flux<R> watched(Publisher<R> handler, boolean oneResult) {
    return new Flux<>() {
      @Override
      public void subscribe(CoreSubscriber<? super R> actual) {
        HandlerWatch<R> watch = new HandlerWatch<>(actual, Borrowing.this, oneResult);
        runs.add(watch);
        handler.subscribe(watch);
      }
    };
  }

  @SuppressWarnings("FutureReturnValueIgnored") // Both outcomes are handled.
  private void writeBack(MonoSink<?> sink) {
    CompletableFuture.allOf(
            loans.stream().map(BorrowedBuffer::writeBack).toArray(CompletableFuture<?>[]::new))
        .whenComplete(
            (nothing, failure) -> {
              if (failure == null) {
                sink.success();
              } else if (!ended) {
                sink.error(Objects.requireNonNullElse(failure.getCause(), failure));
              }
            });
  }

  /** Any thread. The handler may use its buffers until its blocking work is over. */
  public void onWorkQueued() {
    blockingWork.incrementAndGet();
  }

  /** Any thread. */
  public void onWorkOver() {
    blockingWork.decrementAndGet();
    settleIfEnded();
  }

  /** Any thread. */
  void onHandlerDone() {
    settleIfEnded();
  }

  void pin() {
    pins.incrementAndGet();
  }

  /** Any thread. */
  void unpin() {
    pins.decrementAndGet();
    settleIfEnded();
  }

  /** Any thread. */
  boolean isWrittenInPlace() {
    return loans.stream().anyMatch(BorrowedBuffer::isWrittenInPlace);
  }

  /** The call is about to be answered. */
  public void onCallEnded() {
    loans.forEach(BorrowedBuffer::onCallEnded);
    // A handler that is done needs no second look, which spares an ordinary call a command.
    if (runs.stream().allMatch(HandlerWatch::isDone) && blockingWork.get() == 0) {
      revoke();
    }
    ended = true;
    settle();
    if (!released || mayStillWrite()) {
      held = true;
      loans.forEach(loan -> loan.signal(BufferFrames.HOLD, 0));
      if (released) {
        sendReturns();
      }
    }
  }

  private void settleIfEnded() {
    if (ended) {
      Housekeeping.postOrRun(loop, this::settle);
    }
  }

  // Synchronized for the time after the loop's end, when the handler's threads come here.
  private synchronized void settle() {
    if (released || blockingWork.get() > 0) {
      return;
    }
    revoke();
    if (isWrittenInPlace() && runs.stream().anyMatch(HandlerWatch::isRunning)) {
      waitForHandler();
    } else if (!released && pins.get() == 0) {
      release();
    }
  }

  private void revoke() {
    if (!revoked) {
      revoked = true;
      loans.forEach(BorrowedBuffer::revoke);
    }
  }

  private void waitForHandler() {
    if (borrower.isClosed()) {
      stopWaiting();
    } else if (patience == null) {
      borrower.lingering.add(this);
      patience = loop.newAlarm(this::stopWaiting);
      patience.setAfter(PATIENCE_NANOS);
    }
  }

  void stopWaiting() {
    gaveUpWaiting = true;
    endPatience();
    try {
      runs.forEach(HandlerWatch::cancelNow);
    } catch (Throwable e) {
      loop.log().error("cancelling a handler that has a shared buffer failed", e);
    }
    settle();
  }

  private void endPatience() {
    if (patience != null) {
      patience.cancel();
      patience = null;
      borrower.lingering.remove(this);
    }
  }

  private void release() {
    released = true;
    endPatience();
    boolean mayGoOn = !runs.stream().allMatch(HandlerWatch::isDone);
    loans.forEach(loan -> loan.release(mayGoOn));
    if (held) {
      sendReturns();
    }
  }

  /**
   * A blocking handler has returned by now, even if it was cancelled and so never said so. But if
   * it had to be waited for after that, it has left work running on another thread.
   */
  private boolean mayStillWrite() {
    return (!blocking || gaveUpWaiting)
        && !runs.stream().allMatch(HandlerWatch::isDone)
        && isWrittenInPlace();
  }

  private void sendReturns() {
    boolean unsure = mayStillWrite();
    for (BorrowedBuffer loan : loans) {
      boolean mayWrite = unsure && loan.isWrittenInPlace();
      loan.signal(BufferFrames.RETURN, mayWrite ? BufferFrames.MAY_STILL_WRITE : 0);
    }
  }

  private void onLoop(Runnable task) {
    if (loop.inLoop()) {
      task.run();
    } else {
      loop.post(task);
    }
  }
}
