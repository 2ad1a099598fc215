package io.ringcall.internal.shm;

import io.ringcall.internal.Threads;
import io.ringcall.internal.loop.EventLoop;
import java.util.concurrent.Callable;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;

/**
 * Keeps the file system off the loops. One thread does all of it, in the order asked, and lives
 * only while there is some.
 */
final class FileExecutor {
  private static final long LINGER_MILLIS = 100;
  private static final Executor THREAD =
      new ThreadPoolExecutor(
          0,
          1,
          LINGER_MILLIS,
          TimeUnit.MILLISECONDS,
          new LinkedBlockingQueue<>(),
          task -> Threads.daemon("ringcall-shm-files", task));

  private FileExecutor() {}

  /** Does the work, then gives its outcome to the loop, which is kept alive until then. */
  static <T> void call(
      EventLoop loop, Callable<T> work, Consumer<T> onResult, Consumer<Throwable> onFailure) {
    submit(
        loop,
        onFailure,
        () -> {
          try {
            T result = work.call();
            loop.post(() -> onResult.accept(result));
          } catch (Throwable error) {
            loop.post(() -> onFailure.accept(error));
          }
        });
  }

  /** For work that has no outcome to report. */
  static void run(EventLoop loop, Runnable work, Runnable then) {
    submit(
        loop,
        noThread -> then.run(),
        () -> {
          try {
            work.run();
          } finally {
            loop.post(then);
          }
        });
  }

  static void run(Runnable work) {
    THREAD.execute(work);
  }

  private static void submit(EventLoop loop, Consumer<Throwable> onNoThread, Runnable task) {
    Runnable release = loop.retain() ? loop::release : () -> {};
    AtomicBoolean taken = new AtomicBoolean();
    try {
      THREAD.execute(
          () -> {
            if (taken.compareAndSet(false, true)) {
              try {
                task.run();
              } finally {
                loop.post(release);
              }
            }
          });
    } catch (OutOfMemoryError noThread) {
      // The task may be in the queue all the same.
      if (taken.compareAndSet(false, true)) {
        loop.post(() -> onNoThread.accept(noThread));
        loop.post(release);
      }
    }
  }
}
