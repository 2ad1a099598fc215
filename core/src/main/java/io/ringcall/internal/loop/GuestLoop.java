package io.ringcall.internal.loop;

import java.util.concurrent.TimeUnit;
import java.util.function.Function;

/**
 * A loop whose thread belongs to the application, and takes a {@link #step} of it between other
 * work. Its driver's {@code await} returns at once, and the driver sees to the next step.
 */
public final class GuestLoop {
  private static final long MAX_SLEEP_NANOS = TimeUnit.MINUTES.toNanos(1);

  private final EventLoop loop;

  /** On the thread that will take the steps. The caller owns the loop's first reference. */
  public GuestLoop(Function<EventLoop, Driver> driver) {
    Thread host = Thread.currentThread();
    this.loop = new EventLoop(host.getName(), System::nanoTime, driver);
    loop.runGuarded(() -> Watchdog.watch(host, loop));
  }

  public EventLoop loop() {
    return loop;
  }

  /** One turn and, if it found no work, the start of a sleep. False once the loop has ended. */
  public boolean step() {
    if (loop.isReleased()) {
      end();
    }
    if (loop.isTerminated()) {
      return false;
    }
    loop.adoptCurrentThread();
    try {
      if (loop.turn(0) == 0) {
        loop.sleep(MAX_SLEEP_NANOS);
      }
    } catch (Throwable error) {
      // If this reached the host, no further step would be due.
      loop.recovery().onFailure(LoopThread.TURN_FAILED, error);
    } finally {
      loop.handTo(null);
    }
    return true;
  }

  /** Ends the loop, and whatever still lives on it. On its thread, or after that has ended. */
  public void end() {
    if (loop.isTerminated()) {
      return;
    }
    loop.adoptCurrentThread();
    try {
      loop.recovery().dismissAll(new IllegalStateException(loop + " has shut down"));
      loop.terminate();
    } finally {
      loop.handTo(null);
      Watchdog.forget(loop);
    }
  }
}
