package io.ringcall.server;

import io.ringcall.internal.HandlerContext;
import io.ringcall.internal.Heap;
import io.ringcall.internal.wire.Refusal;
import io.ringcall.internal.wire.Status;
import java.util.concurrent.LinkedTransferQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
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

  final PoolShares shares;

  private final ThreadPoolExecutor executor;

  BlockingPool(BlockingThreads kind, int queueLength) {
    int threads = kind.count();
    this.shares = new PoolShares(threads, queueLength);
    // Only work that has been given a thread gets into this queue, which takes no lock.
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
    PoolShares.Share share();

    long nanosLeft();

    void onWorkQueued();

    void onWorkOver();
  }

  /** Calls and subscribes to the handler on a thread of the pool. */
  <R> Mono<R> run(Supplier<Publisher<? extends R>> handler, Holder holder) {
    return Mono.create(sink -> new Work<>(handler, holder, sink).submit());
  }

  /** Work that has started runs to its end. */
  void close() {
    executor.shutdown();
  }

  private final class Work<R> implements Runnable, PoolShares.Job {
    private final Supplier<Publisher<? extends R>> handler;
    private final Holder holder;
    private final MonoSink<R> sink;
    private final Disposable.Swap subscription = Disposables.swap();
    private final AtomicBoolean left = new AtomicBoolean();

    Work(Supplier<Publisher<? extends R>> handler, Holder holder, MonoSink<R> sink) {
      this.handler = handler;
      this.holder = holder;
      this.sink = sink;
    }

    void submit() {
      holder.onWorkQueued();
      sink.onCancel(this::cancel);
      holder.share().submit(this);
    }

    @Override
    public long nanosLeft() {
      return holder.nanosLeft();
    }

    @Override
    public void start() {
      try {
        executor.execute(this);
      } catch (RejectedExecutionException closed) {
        leave();
        fail(new Refusal(Status.UNAVAILABLE, Status.describe(Status.UNAVAILABLE)));
      } catch (OutOfMemoryError noThread) {
        leave();
        fail(new Refusal(Status.OVERLOADED, "the service cannot start a thread just now"));
      }
    }

    @Override
    public void refuse(String why) {
      holder.onWorkOver();
      fail(new Refusal(Status.OVERLOADED, why));
    }

    @Override
    public void run() {
      try {
        if (!subscription.isDisposed()) {
          ContextView context = sink.contextView();
          HandlerContext.runBlocking(context, () -> subscribe(context));
        }
      } catch (Throwable fatalToReactor) {
        leave();
        Heap.awaitRoomAfter(fatalToReactor);
        sink.error(fatalToReactor);
      } finally {
        leave();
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
      if (holder.share().withdraw(this)) {
        holder.onWorkOver();
      }
    }

    private void fail(Refusal refusal) {
      if (!subscription.isDisposed()) {
        sink.error(refusal);
      }
    }

    private void leave() {
      if (left.compareAndSet(false, true)) {
        holder.share().onDone();
        holder.onWorkOver();
      }
    }
  }
}
