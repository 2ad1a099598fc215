package io.ringcall.server;

import io.ringcall.internal.wire.RequestTime;

/**
 * Tells how long a request lay unread, from two clocks that share no origin. The quickest recent
 * frame fixes their offset, and whatever a frame took beyond that it spent waiting. Errors fall on
 * the side of running the request. Owned by the loop.
 */
final class TransitClock {
  static final int TOLERANCE_MICROS = 1000;

  /** The hosts' clocks may drift apart by one part in this many: NTP slews each by half of that. */
  private static final int DRIFT_DIVISOR = 1000;

  private static final int BEATS_PER_PERIOD = 4;

  private final Baseline recent = new Baseline();
  private final Baseline thisPeriod = new Baseline();
  private int beats;

  /** Takes a frame's {@code extra} word, and returns the time that the frame waited. */
  long observe(long extra, long nowNanos) {
    int offset = RequestTime.micros(nowNanos) - RequestTime.sentMicros(extra);
    thisPeriod.observe(offset, nowNanos);
    return Math.max(0, recent.observe(offset, nowNanos) - TOLERANCE_MICROS) * 1000L;
  }

  /**
   * How long after {@code nanos} a frame would have come, had it been as quick as the quickest.
   * Negative if before. Some frame must have been observed.
   */
  int leadMicros(long extra, long nanos) {
    return RequestTime.sentMicros(extra) + recent.offsetMicros - RequestTime.micros(nanos);
  }

  /** Forgets old frames, so that a clock that was stopped for a while does no lasting harm. */
  void onBeat() {
    if (++beats >= BEATS_PER_PERIOD && thisPeriod.known) {
      beats = 0;
      recent.offsetMicros = thisPeriod.offsetMicros;
      recent.seenNanos = thisPeriod.seenNanos;
      thisPeriod.known = false;
    }
  }

  /** The quickest frame, which counts for less as it ages and the clocks drift. */
  private static final class Baseline {
    boolean known;
    int offsetMicros;
    long seenNanos;

    /** Returns by how many microseconds this frame was certainly slower. */
    long observe(int offset, long nowNanos) {
      // Offsets wrap, so they are compared by subtraction.
      long slower = (offset - offsetMicros) - (nowNanos - seenNanos) / (1000L * DRIFT_DIVISOR);
      if (known && slower > 0) {
        return slower;
      }
      known = true;
      offsetMicros = offset;
      seenNanos = nowNanos;
      return 0;
    }
  }
}
