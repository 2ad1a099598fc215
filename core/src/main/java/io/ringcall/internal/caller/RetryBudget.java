package io.ringcall.internal.caller;

import java.util.concurrent.TimeUnit;

/**
 * Bounds the load that retries and hedges add to a service that is already in trouble. It works out
 * what has been earned only when asked, so other calls pay nothing. Owned by the loop.
 */
final class RetryBudget {
  private static final double EARNED_PER_CALL = 0.2;
  private static final double EARNED_PER_NANO = 10.0 / TimeUnit.SECONDS.toNanos(1);
  private static final int MIN_RESERVE = 100;

  private final DeviceCounters counters;

  /** Enough for all that one lost connection had in flight. */
  private final int reserve;

  private double balance;
  private int callsCounted;
  private long countedNanos;

  RetryBudget(DeviceCounters counters, int slots, long nowNanos) {
    this.counters = counters;
    this.reserve = Math.max(slots, MIN_RESERVE);
    this.balance = reserve;
    this.countedNanos = nowNanos;
  }

  boolean trySpend(long nowNanos) {
    int calls = counters.callsRetired();
    double earned =
        Integer.toUnsignedLong(calls - callsCounted) * EARNED_PER_CALL
            + (nowNanos - countedNanos) * EARNED_PER_NANO;
    callsCounted = calls;
    countedNanos = nowNanos;
    balance = Math.min(balance + earned, reserve);
    if (balance < 1) {
      return false;
    }
    // The extra attempt will retire as a call does, and must earn nothing by that.
    balance -= 1 + EARNED_PER_CALL;
    return true;
  }
}
