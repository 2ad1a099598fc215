package io.ringcall.internal.caller;

import io.ringcall.internal.config.Settings;
import java.util.concurrent.TimeUnit;
import java.util.function.IntSupplier;

/**
 * Bounds the load that retries and hedges add to a service that is already in trouble. It works out
 * what has been earned only when asked, so other calls pay nothing. Thread-safe.
 */
final class RetryBudget {
  private static final double EARNED_PER_CALL = 0.2;
  private static final double EARNED_PER_NANO = 10.0 / TimeUnit.SECONDS.toNanos(1);
  private static final int MIN_RESERVE = 100;

  private final IntSupplier callsRetired;

  /** Enough for all that one lost connection had in flight. */
  private final int reserve;

  private double balance;
  private int callsCounted;
  private long countedNanos;

  RetryBudget(IntSupplier callsRetired, Settings settings, long nowNanos) {
    this.callsRetired = callsRetired;
    this.reserve = Math.max(settings.slots(settings.dialect()), MIN_RESERVE);
    this.balance = reserve;
    this.countedNanos = nowNanos;
  }

  synchronized boolean trySpend(long nowNanos) {
    int calls = callsRetired.getAsInt();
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
