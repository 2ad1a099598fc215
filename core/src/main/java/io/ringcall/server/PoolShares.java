package io.ringcall.server;

import io.ringcall.internal.Shedder;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Shares the blocking pool's threads and queue among callers. Each caller's work waits in order, a
 * free thread goes to the caller that has the fewest, and the last few are kept for callers that
 * have hardly any. Thread-safe. The lock is taken only while work waits, and no job is told
 * anything under it.
 */
final class PoolShares {
  private static final int THREADS_PER_RESERVED_ONE = 16;

  /** Hears exactly one of {@link #start} and {@link #refuse}, unless it is withdrawn. */
  interface Job {
    long nanosLeft();

    /** It has a thread, until {@link Share#onDone}. */
    void start();

    void refuse(String why);
  }

  private final int threads;
  private final int reserved;
  private final int queueLength;
  private final AtomicInteger running = new AtomicInteger();
  private final AtomicInteger callers = new AtomicInteger();
  private final Set<Share> sharesThatWait = new LinkedHashSet<>();

  /** Written only under the lock. */
  private volatile int waiting;

  PoolShares(int threads, int queueLength) {
    this.threads = threads;
    this.reserved = threads / THREADS_PER_RESERVED_ONE;
    this.queueLength = queueLength;
  }

  Share open(LongSupplier clock) {
    callers.incrementAndGet();
    return new Share(clock);
  }

  // A caller that is alone may fill a small pool, where even one thread is a large part.
  private int threadsPerCaller() {
    int atLeast = threads > 1 && callers.get() > 1 ? 1 : 0;
    return threads - Math.max(atLeast, reserved);
  }

  private void dispatch(List<Runnable> news) {
    for (Share neediest; (neediest = neediest()) != null; ) {
      neediest.shed(news);
      if (!neediest.tryTakeThread()) {
        return;
      }
      Job job = neediest.queue.getFirst();
      neediest.remove(job);
      neediest.shedder.onServed(neediest.clock.getAsLong(), neediest.queue.size());
      if (sharesThatWait.remove(neediest)) {
        sharesThatWait.add(neediest);
      }
      news.add(job::start);
    }
  }

  private @Nullable Share neediest() {
    return sharesThatWait.stream()
        .min(Comparator.comparingInt(share -> share.taken.get()))
        .orElse(null);
  }

  private static boolean tryIncrement(AtomicInteger count, int limit) {
    for (int seen; (seen = count.get()) < limit; ) {
      if (count.compareAndSet(seen, seen + 1)) {
        return true;
      }
    }
    return false;
  }

  /** One caller's part. */
  final class Share {
    private final LongSupplier clock;
    private final AtomicInteger taken = new AtomicInteger();
    private final AtomicBoolean closed = new AtomicBoolean();
    private final Shedder shedder = new Shedder();
    private final Deque<Job> queue = new ArrayDeque<>(0);

    private Share(LongSupplier clock) {
      this.clock = clock;
    }

    void submit(Job job) {
      if (waiting == 0 && tryTakeThread()) {
        job.start();
        return;
      }
      List<Runnable> news = new ArrayList<>();
      synchronized (PoolShares.this) {
        queue.add(job);
        sharesThatWait.add(this);
        waiting++;
        shedder.onQueued(clock.getAsLong(), queue.size(), job.nanosLeft());
        shed(news);
        dispatch(news);
        if (queue.peekLast() == job && running.get() + waiting > threads + queueLength) {
          refuseNewestOfLongestQueue(news);
        }
      }
      news.forEach(Runnable::run);
    }

    /** Returns false if the job has been, or is about to be, started or refused. */
    boolean withdraw(Job job) {
      if (waiting == 0) {
        return false;
      }
      synchronized (PoolShares.this) {
        return remove(job);
      }
    }

    void onDone() {
      taken.decrementAndGet();
      running.decrementAndGet();
      dispatchIfAnyWait();
    }

    /** The caller has gone. Harmless a second time. */
    void close() {
      if (closed.compareAndSet(false, true)) {
        callers.decrementAndGet();
        dispatchIfAnyWait();
      }
    }

    private void dispatchIfAnyWait() {
      if (waiting > 0) {
        List<Runnable> news = new ArrayList<>();
        synchronized (PoolShares.this) {
          dispatch(news);
        }
        news.forEach(Runnable::run);
      }
    }

    // One device may have several connections, so the reserve must hold against their sum too.
    private boolean tryTakeThread() {
      if (!tryIncrement(taken, threadsPerCaller())) {
        return false;
      }
      if (tryIncrement(running, taken.get() > reserved ? threads - reserved : threads)) {
        return true;
      }
      taken.decrementAndGet();
      return false;
    }

    // It never sheds the last job.
    private void shed(List<Runnable> news) {
      long now = clock.getAsLong();
      while (shedder.shedsOldest(now, queue.size(), queue.getFirst().nanosLeft(), taken.get())) {
        refuse(
            queue.getFirst(), shedder.explain("a thread (the service's blocking-threads)"), news);
      }
    }

    private void refuseNewestOfLongestQueue(List<Runnable> news) {
      Share longest = this;
      for (Share other : sharesThatWait) {
        longest = other.queue.size() > longest.queue.size() ? other : longest;
      }
      longest.shedder.onFull();
      String why =
          "%d blocking handlers are running and %d wait (the service's blocking-threads and blocking-queue)"
              .formatted(running.get(), waiting - 1);
      longest.refuse(longest.queue.getLast(), why, news);
    }

    private void refuse(Job job, String why, List<Runnable> news) {
      remove(job);
      news.add(() -> job.refuse(why));
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // Under the lock.
    private boolean remove(Job job) {
      if (!queue.remove(job)) {
        return false;
      }
      waiting--;
      if (queue.isEmpty()) {
        sharesThatWait.remove(this);
      }
      return true;
    }
  }
}
