package io.ringcall.internal.loop;

import io.ringcall.Idle;
import io.ringcall.internal.Log;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import reactor.core.scheduler.NonBlocking;

/** Turns one loop until it is released, and idles between turns as its mode says. */
final class LoopThread extends Thread implements NonBlocking {
  private static final int TURNS_THAT_A_REPOLLING_ONE_LASTS = 10;
  private static final long MAX_SLEEP_NANOS = TimeUnit.MINUTES.toNanos(1);
  // An injected clock may jump without waking anyone.
  private static final long MAX_SLEEP_NANOS_WITH_INJECTED_CLOCK = TimeUnit.MILLISECONDS.toNanos(5);

  static final String TURN_FAILED = "a turn failed";

  private final LoopSpec spec;
  private final EventLoop loop;
  private final Consumer<EventLoop> onStop;
  private final long maxSleepNanos;
  private final AdaptiveIdle adaptive = new AdaptiveIdle(System.nanoTime());

  LoopThread(ThreadGroup group, LoopSpec spec, DriverFactory drivers, Consumer<EventLoop> onStop) {
    super(group, null, spec.threadName(), 0, false);
    LongSupplier injected = spec.clock();
    this.spec = spec;
    this.onStop = onStop;
    this.maxSleepNanos = injected == null ? MAX_SLEEP_NANOS : MAX_SLEEP_NANOS_WITH_INJECTED_CLOCK;
    this.loop =
        new EventLoop(
            spec.threadName(),
            injected == null ? System::nanoTime : injected,
            created -> drivers.create(created, this));
  }

  EventLoop loop() {
    return loop;
  }

  @Override
  public void run() {
    loop.adoptCurrentThread();
    if (spec.idle() == Idle.ADAPTIVE
        && loop.driver().lends()
        && Runtime.getRuntime().availableProcessors() > 1) {
      loop.loan().allow(this);
    }
    if (loop.runGuarded(() -> Watchdog.watch(this, loop)) && spec.clock() == null) {
      loop.turn().markGuarded();
    }
    try {
      runStartHook();
      Throwable cause = host();
      if (!loop.isTerminated()) {
        loop.abandon(
            cause != null ? cause : new IllegalStateException("its transport has stopped"));
      }
    } finally {
      Watchdog.forget(loop);
      onStop.accept(loop);
    }
  }

  /** Runs the loop's life, and returns what cut it short, if that is known. */
  private @Nullable Throwable host() {
    while (true) {
      try {
        loop.driver().host(this::step);
        return loop.recovery().fatal();
      } catch (Throwable error) {
        if (!loop.driver().absorb(error)) {
          return error;
        }
      }
    }
  }

  private void runStartHook() {
    Runnable hook = spec.onStart();
    if (hook != null) {
      try {
        hook.run();
      } catch (Throwable error) {
        Log.error(getName() + ": the thread-start hook failed; the loop carries on", error);
      }
    }
  }

  /** One turn, and the idling after it. False once the loop has ended. */
  private boolean step() {
    if (loop.isReleased()) {
      loop.terminate();
      return false;
    }
    try {
      int repolls = isSpinning() ? loop.driver().repollsPerTurn() : 0;
      if (loop.turn(repolls) == 0) {
        idle(repolls == 0 ? 1 : TURNS_THAT_A_REPOLLING_ONE_LASTS);
      } else if (adaptive.isPastSpinning()) {
        adaptive.onLateWork(System.nanoTime());
      } else {
        adaptive.onWork();
      }
    } catch (Throwable error) {
      if (!loop.driver().absorb(error)) {
        loop.recovery().onDriverFailure(TURN_FAILED, error);
      }
    }
    return loop.recovery().fatal() == null;
  }

  // BlockHoundRules names this method.
  private void idle(int turns) {
    if (loop.loan().takeWish()) {
      adaptive.stopWaitingAwake();
      backOff();
    } else if (isSpinning()) {
      adaptive.onSpun(turns);
      Thread.onSpinWait();
    } else if (spec.idle() == Idle.ADAPTIVE) {
      backOff();
    } else {
      loop.sleep(maxSleepNanos);
    }
  }

  private boolean isSpinning() {
    return switch (spec.idle()) {
      case SPIN -> true;
      case SLEEP -> false;
      case ADAPTIVE -> adaptive.isSpinning();
    };
  }

  @SuppressWarnings("ThreadPriorityCheck")
  private void backOff() {
    long now = System.nanoTime();
    if (adaptive.yields(now)) {
      Thread.yield();
      adaptive.onYielded(now, System.nanoTime() - now);
    } else {
      loop.sleep(maxSleepNanos);
    }
  }
}
