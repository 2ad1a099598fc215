package io.ringcall.internal.flow;

import java.util.concurrent.atomic.AtomicLong;

/**
 * A count of bytes with a limit, and the line of those who wait for some. The limit is soft: it is
 * checked and booked in two steps, so each loop may pass it once. Thread-safe.
 */
public final class Allowance {
  final WaitingLine line = new WaitingLine();

  private final long limit;
  private final AtomicLong used = new AtomicLong();

  Allowance(long limit) {
    this.limit = limit;
  }

  public long used() {
    return used.get();
  }

  /** How many things of this size fit. One always does when nothing else is booked. */
  public long roomFor(long bytesEach) {
    long booked = used.get();
    return Math.max(booked == 0 ? 1 : 0, (limit - booked) / bytesEach);
  }

  /**
   * Whether less than the limit is booked. If not, {@code wake} runs on any thread when some is
   * freed, and then has to ask again or {@link #stopWaiting}.
   */
  public boolean admits(Runnable wake) {
    if (used.get() < limit && line.isTurnOf(wake)) {
      line.leave(wake);
      return true;
    }
    line.join(wake);
    return false;
  }

  public void stopWaiting(Runnable wake) {
    line.leave(wake);
  }

  /** Books bytes, or with a negative number frees them. */
  public void add(long change) {
    if (change != 0) {
      used.addAndGet(change);
      if (change < 0) {
        line.wakeFirst();
      }
    }
  }
}
