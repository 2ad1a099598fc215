package io.ringcall.internal.loop;

import java.util.concurrent.RejectedExecutionException;
import org.jspecify.annotations.Nullable;
import reactor.core.Disposable;
import reactor.core.Exceptions;
import reactor.core.scheduler.Schedulers;

/** One task of a {@link LoopScheduler}. Any thread may dispose it; the rest is the loop's. */
final class ScheduledTask implements Runnable, Disposable {
  static final long ONCE = -1;

  // Deadlines are compared by subtraction, so they must stay within half the clock's range.
  private static final long MAX_DELAY_NANOS = Long.MAX_VALUE / 4;

  private final EventLoop loop;
  private final Class<?> origin;
  private final Runnable task;
  private final @Nullable ClassLoader loader = Thread.currentThread().getContextClassLoader();
  private final boolean timed;
  private final long periodNanos;
  private final Disposable.@Nullable Composite worker;

  private volatile boolean disposed;
  private long dueNanos;
  private @Nullable Alarm alarm;

  ScheduledTask(
      EventLoop loop,
      Class<?> origin,
      Runnable task,
      long delayNanos,
      long periodNanos,
      Disposable.@Nullable Composite worker) {
    this.loop = loop;
    this.origin = origin;
    this.task = task;
    this.timed = delayNanos > 0 || periodNanos != ONCE;
    this.periodNanos = Math.min(periodNanos, MAX_DELAY_NANOS);
    this.worker = worker;
    if (timed) {
      dueNanos = loop.nanoTime() + Math.min(Math.max(delayNanos, 0), MAX_DELAY_NANOS);
    }
  }

  /** The command that hands the task to the loop. */
  @Override
  public void run() {
    if (timed) {
      arm();
    } else {
      fire();
    }
  }

  @Override
  public void dispose() {
    if (!disposed) {
      finish();
      if (timed) {
        loop.post(this::disarm);
      }
    }
  }

  @Override
  public boolean isDisposed() {
    return disposed;
  }

  private void fire() {
    if (disposed) {
      return;
    }
    boolean again = false;
    loop.workFor(loader);
    loop.activity().enter(Activity.Kind.TASK, origin.getName());
    try {
      task.run();
      again = periodNanos != ONCE;
    } catch (Throwable error) {
      report(error);
    } finally {
      loop.activity().exit();
    }
    if (again) {
      dueNanos = periodNanos == 0 ? loop.nanoTime() : dueNanos + periodNanos;
      arm();
    } else {
      finish();
    }
  }

  private void report(Throwable error) {
    loop.log().error(loop + ": the scheduled task " + origin.getName() + " failed", error);
    // Only a task of Reactor's own reaches Schedulers.onHandleError. It also tells the thread's
    // handler, which would print the error a second time.
    Thread thread = Thread.currentThread();
    Thread.UncaughtExceptionHandler usual = thread.getUncaughtExceptionHandler();
    thread.setUncaughtExceptionHandler((where, logged) -> {});
    try {
      Schedulers.fromExecutor(Runnable::run)
          .schedule(
              () -> {
                throw Exceptions.bubble(error);
              });
    } catch (RejectedExecutionException hookThrew) {
      loop.log().error("a hook of Schedulers.onHandleError threw", hookThrew);
    } finally {
      thread.setUncaughtExceptionHandler(usual);
    }
  }

  private void arm() {
    if (!disposed) {
      if (alarm == null) {
        Runnable fire = this::fire;
        alarm = loop.newAlarm(() -> loop.runOrPutOff(fire));
      }
      alarm.setAt(dueNanos);
    }
  }

  private void disarm() {
    if (alarm != null) {
      alarm.cancel();
    }
  }

  private void finish() {
    disposed = true;
    if (worker != null) {
      worker.remove(this);
    }
  }
}
