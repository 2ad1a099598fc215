package io.ringcall.internal.loop;

import io.ringcall.internal.Heap;
import io.ringcall.internal.Threads;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;

/** Looks for users' code that holds a loop up. Its one thread lives while any loop does. */
final class Watchdog {
  private static final long SECOND_LOOK_NANOS = TimeUnit.MICROSECONDS.toNanos(400);

  private static final Map<EventLoop, HogSampler> WATCHES = new ConcurrentHashMap<>();
  private static final AtomicBoolean RUNNING = new AtomicBoolean();

  private Watchdog() {}

  static void watch(Thread thread, EventLoop loop) {
    WATCHES.put(loop, new HogSampler(thread, loop));
    if (RUNNING.compareAndSet(false, true)) {
      try {
        Threads.daemon("ringcall-watchdog", Watchdog::run).start();
      } catch (OutOfMemoryError noThread) {
        // The next loop tries again.
        RUNNING.set(false);
        throw noThread;
      }
    }
  }

  static void forget(EventLoop loop) {
    WATCHES.remove(loop);
  }

  private static void run() {
    do {
      while (!WATCHES.isEmpty()) {
        LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(HogSampler.SAMPLE_MILLIS));
        try {
          sampleAll();
        } catch (Throwable error) {
          Heap.awaitRoomAfter(error);
        }
      }
      RUNNING.set(false);
    } while (!WATCHES.isEmpty() && RUNNING.compareAndSet(false, true));
  }

  private static void sampleAll() {
    boolean anyBusy = false;
    for (HogSampler sampler : WATCHES.values()) {
      anyBusy |= sampler.look();
    }
    if (anyBusy) {
      LockSupport.parkNanos(SECOND_LOOK_NANOS);
      WATCHES.values().forEach(HogSampler::lookAgain);
    }
  }
}
