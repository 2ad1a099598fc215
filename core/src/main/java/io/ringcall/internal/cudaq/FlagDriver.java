package io.ringcall.internal.cudaq;

import io.ringcall.internal.loop.Driver;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Polls the flags of its loop's one watcher. Code outside the JVM cannot ring a bell, so while a
 * flag is due the loop only naps, for longer each time that it finds none.
 */
public final class FlagDriver implements Driver {
  /** What reads the flags, on the loop. */
  public interface Watcher {
    /** Returns how much work it found. */
    int poll();

    /** Whether a flag may change with nothing to wake the loop. */
    boolean isWaiting();
  }

  private static final long FIRST_NAP_NANOS = TimeUnit.MICROSECONDS.toNanos(50);
  private static final long MAX_NAP_NANOS = TimeUnit.MILLISECONDS.toNanos(1);

  private final Semaphore wakes = new Semaphore(0);
  private @Nullable Watcher watcher;
  private long napNanos = FIRST_NAP_NANOS;

  public void watch(Watcher next) {
    watcher = next;
  }

  @Override
  public int poll() {
    int work = watcher == null ? 0 : watcher.poll();
    if (work > 0) {
      napNanos = FIRST_NAP_NANOS;
    }
    return work;
  }

  @Override
  public void await(long timeoutNanos) {
    long nanos = timeoutNanos;
    if (watcher != null && watcher.isWaiting()) {
      nanos = Math.min(nanos, napNanos);
      napNanos = Math.min(2 * napNanos, MAX_NAP_NANOS);
    }
    try {
      if (wakes.tryAcquire(nanos, TimeUnit.NANOSECONDS)) {
        wakes.drainPermits();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  @Override
  public void wake() {
    wakes.release();
  }

  @Override
  public void close() {}
}
