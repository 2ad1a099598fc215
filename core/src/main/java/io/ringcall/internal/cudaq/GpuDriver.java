package io.ringcall.internal.cudaq;

import io.ringcall.internal.loop.Driver;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Polls the one link of its loop. A dispatcher cannot ring a bell, so while a reply is due the loop
 * only naps, for longer each time that it finds none.
 */
final class GpuDriver implements Driver {
  private static final long FIRST_NAP_NANOS = TimeUnit.MICROSECONDS.toNanos(50);
  private static final long MAX_NAP_NANOS = TimeUnit.MILLISECONDS.toNanos(1);

  private final Semaphore wakes = new Semaphore(0);
  private @Nullable GpuLink link;
  private long napNanos = FIRST_NAP_NANOS;

  void watch(GpuLink opened) {
    link = opened;
  }

  @Override
  public int poll() {
    int work = link == null ? 0 : link.poll();
    if (work > 0) {
      napNanos = FIRST_NAP_NANOS;
    }
    return work;
  }

  @Override
  public void await(long timeoutNanos) {
    long nanos = timeoutNanos;
    if (link != null && link.isWaiting()) {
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
