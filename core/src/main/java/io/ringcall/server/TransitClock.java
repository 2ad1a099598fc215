package io.ringcall.server;

import io.ringcall.internal.wire.RequestTime;

/**
 * Tells how long a request lay unread, from two clocks that share no origin. The quickest recent
 * frame fixes their offset, and whatever a frame took beyond that it spent waiting. Errors fall on
 * the side of running the request. Owned by the loop.
 */
final class TransitClock {
  /** Covers the drift between two hosts' clocks over the frames that are remembered. */
  private static final int TOLERANCE_MICROS = 1000;

  private static final int BEATS_PER_PERIOD = 4;

  // Offsets wrap, so they are compared by subtraction.
  private int quickestThisPeriod;
  private int quickest;
  private boolean anyThisPeriod;
  private boolean any;
  private int beats;

  /** Takes a frame's {@code extra} word, and returns the time that the frame waited. */
  long observe(long extra, long nowNanos) {
    int offset = RequestTime.micros(nowNanos) - RequestTime.sentMicros(extra);
    if (!anyThisPeriod || offset - quickestThisPeriod < 0) {
      quickestThisPeriod = offset;
      anyThisPeriod = true;
      if (!any || offset - quickest < 0) {
        quickest = offset;
        any = true;
      }
    }
    return Math.max(0, offset - quickest - TOLERANCE_MICROS) * 1000L;
  }

  /** Forgets old frames, so that a clock that was stopped for a while does no lasting harm. */
  void onBeat() {
    if (++beats >= BEATS_PER_PERIOD && anyThisPeriod) {
      beats = 0;
      quickest = quickestThisPeriod;
      anyThisPeriod = false;
    }
  }
}
