package io.ringcall.internal.buffer;

import io.ringcall.internal.Threads;
import io.ringcall.internal.link.Segment;
import io.ringcall.internal.loop.EventLoop;
import java.lang.ref.Cleaner;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import reactor.core.scheduler.Schedulers;

/** Keeps the slow work on buffers off the loops: making, mapping, clearing and freeing them. */
final class Housekeeping {
  private static final Cleaner CLEANER = Cleaner.create();
  private static final int THREADS = 4;
  private static final long LINGER_MILLIS = 100;
  private static final long MAX_GARBAGE_BYTES = 256L << 20;
  private static final int ROOM_PER_GARBAGE_BYTE = 4;

  /** How long a segment that has just been closed may stay reachable from those who closed it. */
  private static final long LETTING_GO_NANOS = TimeUnit.MILLISECONDS.toNanos(20);

  private static final ThreadPoolExecutor POOL =
      new ThreadPoolExecutor(
          THREADS,
          THREADS,
          LINGER_MILLIS,
          TimeUnit.MILLISECONDS,
          new LinkedBlockingQueue<>(),
          task -> Threads.daemon("ringcall-buffers", task));

  /** Bytes that were given up since the latest collection asked for, and are not yet freed. */
  private static final AtomicReference<AtomicLong> GARBAGE =
      new AtomicReference<>(new AtomicLong());

  /** Those that have been asked for and have not ended. Whoever asks for the first runs them. */
  private static final AtomicInteger COLLECTIONS_DUE = new AtomicInteger();

  static {
    POOL.allowCoreThreadTimeOut(true);
  }

  private Housekeeping() {}

  static void whenCollected(Object object, Runnable action) {
    CLEANER.register(object, action);
  }

  static void run(Runnable work) {
    POOL.execute(work);
  }

  /** Does the work, and gives its outcome to the loop or, if that has ended, to this thread. */
  static <T> void call(
      EventLoop loop, Callable<T> work, Consumer<T> onResult, Consumer<Throwable> onFailure) {
    run(
        () -> {
          try {
            T result = work.call();
            postOrRun(loop, () -> onResult.accept(result));
          } catch (Throwable e) {
            postOrRun(loop, () -> onFailure.accept(e));
          }
        });
  }

  /** For cleaning up, which is owed even after the loop and all its connections have ended. */
  static void postOrRun(EventLoop loop, Runnable task) {
    if (!loop.post(task)) {
      task.run();
    }
  }

  /**
   * Closes a segment. The heap cannot feel its pages, so much of such garbage calls a collection.
   */
  static void discard(Segment segment) {
    if (!Schedulers.isInNonBlockingThread()) {
      close(segment);
    } else {
      run(() -> close(segment));
    }
  }

  private static void close(Segment segment) {
    long size = Math.max(segment.bytes().capacity(), BufferBudget.MIN_CHARGE);
    long limit = Math.min(MAX_GARBAGE_BYTES, segment.roomBeside() / ROOM_PER_GARBAGE_BYTE);
    segment.close();
    AtomicLong garbage = Objects.requireNonNull(GARBAGE.get());
    if (garbage.addAndGet(size) < limit) {
      whenCollected(segment.bytes(), () -> garbage.addAndGet(-size));
    } else if (GARBAGE.compareAndSet(garbage, new AtomicLong())
        && COLLECTIONS_DUE.getAndIncrement() == 0) {
      run(Housekeeping::collectSoon);
    }
  }

  // In a full folder every close asks for a collection, so one serves all that came before it.
  private static void collectSoon() {
    for (int due = COLLECTIONS_DUE.get(); due > 0; due = COLLECTIONS_DUE.addAndGet(-due)) {
      LockSupport.parkNanos(LETTING_GO_NANOS);
      System.gc();
    }
  }
}
