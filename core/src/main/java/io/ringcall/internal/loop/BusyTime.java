package io.ringcall.internal.loop;

import java.util.concurrent.atomic.AtomicLong;

/**
 * The time that a loop has worked. Timing the repolls that came before the work would defeat them,
 * so their share is estimated from turns that found nothing. Written by the loop, read by anyone.
 */
final class BusyTime {
  private final AtomicLong nanos = new AtomicLong();

  // The repoll count that an empty turn's cost was measured with; another count needs a new
  // estimate.
  private int emptyTurnRepolls;
  private long quickestRepollNanos;

  long nanos() {
    return nanos.get();
  }

  void addTurn(long turnNanos, int repolls, int maxRepolls) {
    long idleNanos = maxRepolls == emptyTurnRepolls ? repolls * quickestRepollNanos : 0;
    nanos.setRelease(nanos.getPlain() + Math.max(0, turnNanos - idleNanos));
  }

  void learnFromEmptyTurn(long turnNanos, int repolls) {
    if (repolls > 0 && (repolls != emptyTurnRepolls || turnNanos < repolls * quickestRepollNanos)) {
      emptyTurnRepolls = repolls;
      quickestRepollNanos = turnNanos / repolls;
    }
  }
}
