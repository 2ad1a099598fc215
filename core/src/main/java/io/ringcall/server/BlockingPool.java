package io.ringcall.server;

import io.ringcall.internal.HandlerContext;
import io.ringcall.internal.wire.Refusal;
import io.ringcall.internal.wire.Status;
import java.util.concurrent.LinkedTransferQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.reactivestreams.Publisher;
import reactor.core.Disposable;
import reactor.core.Disposables;
import reactor.core.publisher.Mono;
import reactor.core.publisher.MonoSink;
import reactor.util.context.ContextView;

/** A server's threads for blocking handlers, made on need. Thread-safe. */
final class BlockingPool {
  private static final long IDLE_SECONDS = 60;

  private final int threads;
  private final int queueLength;
  private final AtomicInteger placesTaken = new AtomicInteger();
  private final ThreadPoolExecutor executor;

  BlockingPool(BlockingThreads kind, int queueLength) {
    this.threads = kind.count();
    this.queueLength = queueLength;
    // The places bound this queue, which a loop can add to without a lock.
    this.executor =
        new ThreadPoolExecutor(
            threads,
            threads,
            IDLE_SECONDS,
            TimeUnit.SECONDS,
            new LinkedTransferQueue<>(),
            kind.factory());
    executor.allowCoreThreadTimeOut(true);
  }

  /** Whatever must last as long as the work, which may be longer than its call. Any thread. */
  interface Holder {
    void onWorkQueued();

    void onWorkOver();
  }

  /** Calls and subscribes to the handler on a thread of the pool. */
  <R> Mono<R> run(Supplier<Publisher<? extends R>> handler, Holder holder) {
    return Mono.create(
        sink -> {
          int limit = threads + queueLength;
          if (placesTaken.getAndUpdate(taken -> Math.min(taken + 1, limit)) < limit) {
            new Work<>(handler, holder, sink).submit();
          } else {
            sink.error(
                new Refusal(
                    Status.OVERLOADED,
                    "%d blocking handlers are running and %d wait (the service's blocking-threads and blocking-queue)"
                        .formatted(threads, queueLength)));
          }
        });
  }

  /** Work that has started runs to its end. */
  void close() {
    executor.shutdown();
  }

  private final class Work<R> implements Runnable {
    private final Supplier<Publisher<? extends R>> handler;
    private final Holder holder;
    private final MonoSink<R> sink;
    private final Disposable.Swap subscription = Disposables.swap();
    private final AtomicBoolean taken = new AtomicBoolean();
    private final AtomicBoolean left = new AtomicBoolean();

    Work(Supplier<Publisher<? extends R>> handler, Holder holder, MonoSink<R> sink) {
      this.handler = handler;
      this.holder = holder;
      this.sink = sink;
    }

    void submit() {
      holder.onWorkQueued();
      sink.onCancel(this::cancel);
      try {
        executor.execute(this);
      } catch (RejectedExecutionException closed) {
        leave();
        sink.error(new Refusal(Status.UNAVAILABLE, Status.describe(Status.UNAVAILABLE)));
      }
    }

    @Override
    public void run() {
      if (taken.compareAndSet(false, true)) {
        ContextView context = sink.contextView();
        try {
          HandlerContext.runBlocking(context, () -> subscribe(context));
        } catch (Throwable fatalToReactor) {
          leave();
          sink.error(fatalToReactor);
        } finally {
          leave();
        }
      }
    }

    // The place is free before the answer leaves, so that the caller's next call finds it.
    private void subscribe(ContextView context) {
      subscription.update(
          Mono.<R>defer(() -> Mono.from(handler.get()))
              .doOnSuccess(result -> leave())
              .doOnError(error -> leave())
              .contextWrite(context)
              .subscribe(sink::success, sink::error, sink::success));
    }

    private void cancel() {
      subscription.dispose();
      if (taken.compareAndSet(false, true)) {
        executor.remove(this);
        leave();
      }
    }

    private void leave() {
      if (left.compareAndSet(false, true)) {
        placesTaken.decrementAndGet();
        holder.onWorkOver();
      }
    }
  }
}
