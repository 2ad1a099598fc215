package io.ringcall.internal.loop;

import java.util.concurrent.TimeUnit;

/**
 * Decides how an {@code adaptive} loop passes each lull in its work: it spins, yields and then
 * sleeps, or, where waiting awake has lately been in vain, sleeps at once. Owned by the loop.
 */
final class AdaptiveIdle {
  static final int EMPTY_TURNS_BEFORE_YIELD = 100;
  static final long MAX_AWAKE_NANOS = TimeUnit.MICROSECONDS.toNanos(500);
  static final int LULLS_PER_TRIAL = 16;

  private static final long MAX_CROWDED_NANOS = TimeUnit.SECONDS.toNanos(1);
  private static final int CROWDED_TIME_PER_SLOW_YIELD = 50;
  private static final int LAST_FOUR_LULLS = 0b1111;

  /**
   * A bit for each recent lull, the latest lowest: set if waiting awake would have been in vain.
   */
  private int misses;

  private int turnsToSpin = EMPTY_TURNS_BEFORE_YIELD;
  private int emptyTurns;
  private boolean pastSpinning;
  private long spunUntilNanos;
  private long crowdedUntilNanos;
  private int lullsSinceTrial;

  AdaptiveIdle(long nowNanos) {
    this.crowdedUntilNanos = nowNanos;
  }

  boolean isSpinning() {
    return emptyTurns < turnsToSpin;
  }

  void onSpun(int turns) {
    emptyTurns += turns;
  }

  /** Whether {@link #onLateWork} is due, and not {@link #onWork}, which needs no clock. */
  boolean isPastSpinning() {
    return pastSpinning;
  }

  void onWork() {
    if (emptyTurns > 0) {
      emptyTurns = 0;
      // One trial that finds work is enough.
      misses = isInVain() ? 0 : misses << 1 & LAST_FOUR_LULLS;
    }
  }

  void onLateWork(long nowNanos) {
    boolean crowded = isCrowded(nowNanos);
    boolean missed = crowded || nowNanos - spunUntilNanos > MAX_AWAKE_NANOS;
    misses = (misses << 1 | (missed ? 1 : 0)) & LAST_FOUR_LULLS;
    // On a crowded core only a trial can show that spinning would find the work again.
    boolean spins = !isInVain() || (crowded && isTrialDue());
    turnsToSpin = spins ? EMPTY_TURNS_BEFORE_YIELD : 0;
    emptyTurns = 0;
    pastSpinning = false;
  }

  /** Once it no longer spins: true to yield, and false to sleep. */
  boolean yields(long nowNanos) {
    if (!pastSpinning) {
      pastSpinning = true;
      spunUntilNanos = nowNanos;
    }
    return turnsToSpin > 0 && !isCrowded(nowNanos) && nowNanos - spunUntilNanos < MAX_AWAKE_NANOS;
  }

  /** The loop sleeps through the rest of this lull. */
  void stopWaitingAwake() {
    turnsToSpin = 0;
  }

  /**
   * Yielding lets a thread that the loop has just woken run, where cores are few. But beside
   * threads that never stop it costs a time slice, while a sleeper is woken at once: so after a
   * slow yield the core counts as crowded, for a while.
   */
  void onYielded(long startNanos, long tookNanos) {
    if (tookNanos > MAX_AWAKE_NANOS) {
      crowdedUntilNanos =
          startNanos + Math.min(tookNanos * CROWDED_TIME_PER_SLOW_YIELD, MAX_CROWDED_NANOS);
    }
  }

  private boolean isInVain() {
    return Integer.bitCount(misses) >= 2;
  }

  private boolean isCrowded(long nowNanos) {
    return nowNanos - crowdedUntilNanos < 0;
  }

  private boolean isTrialDue() {
    lullsSinceTrial = (lullsSinceTrial + 1) % LULLS_PER_TRIAL;
    return lullsSinceTrial == 0;
  }
}
