package io.ringcall.testkit;

import io.ringcall.internal.loop.Driver;
import io.ringcall.internal.loop.EventLoop;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import reactor.core.Disposable;
import reactor.core.Disposables;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;
import reactor.test.scheduler.VirtualTimeScheduler;

/**
 * Turns a loop on whichever thread gives it work, one thread at a time, and leaves the wait for its
 * next alarm to Reactor's scheduler, real or virtual.
 */
final class InlineDriver implements Driver {
  /** In real time no test outlasts this horizon, so no thread is started for an alarm beyond it. */
  private static final long REAL_HORIZON_NANOS = TimeUnit.DAYS.toNanos(1);

  private final EventLoop loop;
  private final AtomicInteger wakes = new AtomicInteger();

  /** Owned by the thread that raised {@link #wakes} from zero. */
  private Disposable timer = Disposables.disposed();

  InlineDriver(EventLoop loop) {
    this.loop = loop;
  }

  @Override
  public void wake() {
    if (wakes.getAndIncrement() > 0) {
      return;
    }
    for (int seen = 1; seen > 0; seen = wakes.addAndGet(-seen)) {
      loop.runUntilIdle();
      setTimer();
    }
  }

  private void setTimer() {
    timer.dispose();
    long delayNanos = loop.nanosUntilNextAlarm();
    if (loop.isReleased()
        || delayNanos == EventLoop.NO_ALARM
        || (delayNanos > REAL_HORIZON_NANOS && !VirtualTimeScheduler.isFactoryEnabled())) {
      return;
    }
    Scheduler scheduler = Schedulers.parallel();
    try {
      if (VirtualTimeScheduler.isFactoryEnabled()) {
        // Time that passed while nothing was scheduled would otherwise be taken off the delay.
        scheduler.schedule(() -> {});
      }
      timer = scheduler.schedule(this::wake, Math.max(0, delayNanos), TimeUnit.NANOSECONDS);
    } catch (RejectedExecutionException virtualTimeHasJustEnded) {
      // The next command sets the timer again, on the scheduler that has taken over.
    }
  }

  @Override
  public int poll() {
    return 0;
  }

  @Override
  public void await(long timeoutNanos) {
    throw new UnsupportedOperationException(loop + " has no thread to put to sleep");
  }

  @Override
  public void close() {}
}
