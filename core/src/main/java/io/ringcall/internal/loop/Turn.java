package io.ringcall.internal.loop;

import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

/**
 * Tells when users' code has had its share of a turn, so that what could run next should wait for a
 * {@link Chore} instead, and let replies, heartbeats and other connections through.
 *
 * <p>While that code is quick, asking reads no clock. The loop starts to watch the time when a turn
 * was slow, or when the {@link Watchdog} finds this one to be. Owned by the loop.
 */
public final class Turn {
  private static final long SLICE_NANOS = TimeUnit.MILLISECONDS.toNanos(1);
  // Thousands of quick runs are a healthy batch, which cutting short would only make dearer.
  private static final long SLOW_RUN_NANOS = TimeUnit.MICROSECONDS.toNanos(50);
  private static final long MAX_BATCH_NANOS = TimeUnit.MILLISECONDS.toNanos(20);

  private final LongSupplier clock;
  private final Activity activity;

  private volatile boolean watchful;
  private boolean guarded;
  private long startNanos;
  private long visitsAtStart;

  Turn(LongSupplier clock, Activity activity) {
    this.clock = clock;
    this.activity = activity;
  }

  public boolean isSpent() {
    return watchful && isSpentAt(clock.getAsLong());
  }

  /** For whoever has just read the loop's clock anyway. */
  public boolean isSpentAt(long nowNanos) {
    long tookNanos = nowNanos - startNanos;
    long runs = activity.visits() - visitsAtStart;
    return tookNanos >= SLICE_NANOS
        && runs > 0
        && (tookNanos > runs * SLOW_RUN_NANOS || tookNanos > MAX_BATCH_NANOS);
  }

  /**
   * Whether a few runs of users' code can do without a reading of the clock: it has lately been
   * quick, and the watchdog will say if that changes.
   */
  public boolean isQuick() {
    return guarded && !watchful;
  }

  public boolean hasRunUsersCode() {
    return activity.visits() != visitsAtStart;
  }

  /** The watchdog samples this loop, and its clock is the system's, which cannot jump unseen. */
  void markGuarded() {
    guarded = true;
  }

  /** What has run since the turn began was not on the loop's time. */
  void forgetRuns() {
    visitsAtStart = activity.visits();
  }

  /** Any thread. */
  void watch() {
    watchful = true;
  }

  /** Starts a new share of time. */
  void renew(long nowNanos) {
    long runs = activity.visits() - visitsAtStart;
    if (runs > 0) {
      visitsAtStart += runs;
      boolean slow = nowNanos - startNanos > runs * SLOW_RUN_NANOS;
      if (slow != watchful) {
        watchful = slow;
      }
    }
    startNanos = nowNanos;
  }
}
