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
  private static final int EMPTY_TURNS_BEFORE_YIELD = 100;
  private static final int TURNS_THAT_A_REPOLLING_ONE_LASTS = 10;
  private static final long BACKING_OFF = Long.MAX_VALUE;
  private static final long IDLE_NANOS_BEFORE_SLEEP = TimeUnit.MILLISECONDS.toNanos(1);
  private static final long SLOW_YIELD_NANOS = TimeUnit.MILLISECONDS.toNanos(1);
  private static final long MAX_CROWDED_NANOS = TimeUnit.SECONDS.toNanos(1);
  private static final int CROWDED_TIME_PER_SLOW_YIELD = 50;
  private static final long MAX_SLEEP_NANOS = TimeUnit.MINUTES.toNanos(1);
  // An injected clock may jump without waking anyone.
  private static final long MAX_SLEEP_NANOS_WITH_INJECTED_CLOCK = TimeUnit.MILLISECONDS.toNanos(5);

  private static final String TURN_FAILED = "a turn failed";

  private final LoopSpec spec;
  private final EventLoop loop;
  private final Consumer<EventLoop> onStop;
  private final long maxSleepNanos;

  private long emptyTurns;
  private long yieldUntilNanos;
  private long crowdedUntilNanos = System.nanoTime();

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
      if (loop.turn(repolls) > 0) {
        emptyTurns = 0;
      } else {
        idle(repolls == 0 ? 1 : TURNS_THAT_A_REPOLLING_ONE_LASTS);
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
      emptyTurns = BACKING_OFF;
      yieldUntilNanos = System.nanoTime();
      loop.sleep(maxSleepNanos);
    } else if (isSpinning()) {
      emptyTurns += turns;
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
      case ADAPTIVE -> emptyTurns < EMPTY_TURNS_BEFORE_YIELD;
    };
  }

  private void backOff() {
    long now = System.nanoTime();
    if (emptyTurns != BACKING_OFF) {
      emptyTurns = BACKING_OFF;
      yieldUntilNanos = now - crowdedUntilNanos < 0 ? now : now + IDLE_NANOS_BEFORE_SLEEP;
    } else if (now - yieldUntilNanos < 0) {
      yieldFrom(now);
    } else {
      loop.sleep(maxSleepNanos);
    }
  }

  /**
   * Yielding lets a thread that this one has just woken run, where cores are few. But beside
   * threads that never stop it costs a time slice, while a sleeper is woken at once: so after a
   * slow yield the loop sleeps instead, for a while.
   */
  @SuppressWarnings("ThreadPriorityCheck")
  private void yieldFrom(long startNanos) {
    Thread.yield();
    long tookNanos = System.nanoTime() - startNanos;
    if (tookNanos > SLOW_YIELD_NANOS) {
      crowdedUntilNanos =
          startNanos + Math.min(tookNanos * CROWDED_TIME_PER_SLOW_YIELD, MAX_CROWDED_NANOS);
    }
  }
}
