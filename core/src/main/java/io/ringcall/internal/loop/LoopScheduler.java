package io.ringcall.internal.loop;

import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import reactor.core.Disposable;
import reactor.core.Disposables;
import reactor.core.Scannable;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;

/**
 * A loop as a Reactor {@link Scheduler}. Tasks are always queued, never run inline. The loop is
 * shared, so disposing this does nothing; it rejects tasks once the loop has stopped.
 */
final class LoopScheduler implements Scheduler, Scannable {
  private final EventLoop loop;

  LoopScheduler(EventLoop loop) {
    this.loop = loop;
  }

  @Override
  public Disposable schedule(Runnable task) {
    return submit(task, 0, ScheduledTask.ONCE, null);
  }

  @Override
  public Disposable schedule(Runnable task, long delay, TimeUnit unit) {
    return submit(task, unit.toNanos(delay), ScheduledTask.ONCE, null);
  }

  @Override
  public Disposable schedulePeriodically(Runnable task, long delay, long period, TimeUnit unit) {
    return submit(task, unit.toNanos(delay), Math.max(0, unit.toNanos(period)), null);
  }

  @Override
  public long now(TimeUnit unit) {
    return unit == TimeUnit.NANOSECONDS ? loop.nanoTime() : Scheduler.super.now(unit);
  }

  @Override
  public Worker createWorker() {
    return new LoopWorker();
  }

  @Override
  public boolean isDisposed() {
    return loop.isReleased();
  }

  @Override
  @SuppressWarnings("rawtypes") // Reactor's signature.
  public @Nullable Object scanUnsafe(Attr key) {
    if (key == Attr.TERMINATED || key == Attr.CANCELLED) {
      return isDisposed();
    }
    return key == Attr.NAME ? loop.name() : key == Attr.CAPACITY ? (Object) 1 : null;
  }

  @Override
  public String toString() {
    return loop.name();
  }

  private Disposable submit(
      Runnable task, long delayNanos, long periodNanos, Disposable.@Nullable Composite worker) {
    ScheduledTask scheduled =
        new ScheduledTask(
            loop, task.getClass(), Schedulers.onSchedule(task), delayNanos, periodNanos, worker);
    if (worker != null && !worker.add(scheduled)) {
      throw new RejectedExecutionException("this worker of " + loop + " has been disposed");
    }
    if (loop.isReleased() || !loop.post(scheduled)) {
      scheduled.dispose();
      throw new RejectedExecutionException(
          loop + " has stopped, because its last device or server was closed");
    }
    return scheduled;
  }

  private final class LoopWorker implements Worker, Scannable {
    private final Disposable.Composite tasks = Disposables.composite();

    @Override
    public Disposable schedule(Runnable task) {
      return submit(task, 0, ScheduledTask.ONCE, tasks);
    }

    @Override
    public Disposable schedule(Runnable task, long delay, TimeUnit unit) {
      return submit(task, unit.toNanos(delay), ScheduledTask.ONCE, tasks);
    }

    @Override
    public Disposable schedulePeriodically(Runnable task, long delay, long period, TimeUnit unit) {
      return submit(task, unit.toNanos(delay), Math.max(0, unit.toNanos(period)), tasks);
    }

    @Override
    public void dispose() {
      tasks.dispose();
    }

    @Override
    public boolean isDisposed() {
      return tasks.isDisposed();
    }

    @Override
    @SuppressWarnings("rawtypes") // Reactor's signature.
    public @Nullable Object scanUnsafe(Attr key) {
      if (key == Attr.TERMINATED || key == Attr.CANCELLED) {
        return isDisposed();
      }
      if (key == Attr.BUFFERED) {
        return tasks.size();
      }
      return key == Attr.PARENT ? LoopScheduler.this : LoopScheduler.this.scanUnsafe(key);
    }
  }
}
