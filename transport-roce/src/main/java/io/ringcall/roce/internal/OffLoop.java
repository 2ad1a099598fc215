package io.ringcall.roce.internal;

import io.ringcall.internal.Threads;
import io.ringcall.internal.loop.EventLoop;
import java.util.concurrent.Callable;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * Runs what may block: loading, reading devices, finding a neighbour, pinning memory. Its threads
 * are its own, since the application's may all be waiting for this very connection, and they live
 * only while there is work.
 */
final class OffLoop {
  // A look-up of a peer that is gone holds its thread for seconds, and must not delay the others.
  private static final int MAX_THREADS = 64;
  private static final long LINGER_MILLIS = 100;
  private static final Executor THREADS = newPool();

  private OffLoop() {}

  /**
   * Gives the result or the failure to its callback on the loop, and keeps the loop alive until
   * then.
   */
  static <T> void run(
      EventLoop loop, Callable<T> work, Consumer<T> onResult, Consumer<Throwable> onFailure) {
    if (!loop.retain()) {
      return;
    }
    Consumer<Runnable> tell =
        outcome ->
            loop.post(
                () -> {
                  try {
                    outcome.run();
                  } finally {
                    loop.release();
                  }
                });
    Runnable task =
        () -> {
          try {
            T result = work.call();
            tell.accept(() -> onResult.accept(result));
          } catch (Exception | Error e) {
            tell.accept(() -> onFailure.accept(e));
          }
        };
    try {
      THREADS.execute(task);
    } catch (OutOfMemoryError noThread) {
      tell.accept(() -> onFailure.accept(noThread));
    }
  }

  private static Executor newPool() {
    ThreadPoolExecutor pool =
        new ThreadPoolExecutor(
            MAX_THREADS,
            MAX_THREADS,
            LINGER_MILLIS,
            TimeUnit.MILLISECONDS,
            new LinkedBlockingQueue<>(),
            task -> Threads.daemon("ringcall-rdma-set-up", task));
    pool.allowCoreThreadTimeOut(true);
    return pool;
  }
}
