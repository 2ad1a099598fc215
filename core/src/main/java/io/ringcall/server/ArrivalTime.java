package io.ringcall.server;

import io.ringcall.internal.loop.EventLoop;
import io.ringcall.internal.wire.RequestTime;
import java.util.concurrent.TimeUnit;

/**
 * When a connection's latest request was read, and the time that it had left. While handlers are
 * quick and the deadline is far, a request that was sent at about the time of the last reading of
 * the clock needs no reading of its own. Owned by the loop.
 */
final class ArrivalTime {
  private static final int MAX_CALLS_PER_READING = 16;

  /** The watchdog finds a slow handler well within this. */
  private static final long FAR_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

  /** A request that was sent later than this after a reading shows that the reading is old. */
  private static final int MAX_LEAD_MICROS = 4;

  private final EventLoop loop;
  private final TransitClock transit;
  private long nanos;
  private long turnNumber;
  private int sharesLeft;

  ArrivalTime(EventLoop loop, TransitClock transit) {
    this.loop = loop;
    this.transit = transit;
  }

  long nanos() {
    return nanos;
  }

  /** Returns the time that a call with this extra word has left, counted from {@link #nanos}. */
  long timeCall(long extra, int flags) {
    long leftNanos = RequestTime.leftNanos(extra, flags);
    if (leftNanos > FAR_NANOS && sharesLeft > 0 && hasRecentReading()) {
      int leadMicros = transit.leadMicros(extra, nanos);
      if (leadMicros <= MAX_LEAD_MICROS && leadMicros > -TransitClock.TOLERANCE_MICROS) {
        sharesLeft--;
        // The clocks are compared in whole microseconds, so the first of the lead is uncertain.
        return leftNanos + Math.max(0, leadMicros - 1) * 1000L;
      }
    }
    readClock(MAX_CALLS_PER_READING - 1);
    return leftNanos - transit.observe(extra, nanos);
  }

  /** Returns the new {@link #nanos}. */
  long timeStream() {
    readClock(0);
    return nanos;
  }

  // The loop's own reading will do, until users' code has run in this turn.
  private boolean hasRecentReading() {
    if (turnNumber != loop.turnNumber() && !loop.turn().hasRunUsersCode()) {
      turnNumber = loop.turnNumber();
      nanos = loop.turnNanos();
    }
    return turnNumber == loop.turnNumber() && loop.turn().isQuick();
  }

  private void readClock(int shares) {
    turnNumber = loop.turnNumber();
    nanos = loop.nanoTime();
    sharesLeft = shares;
  }
}
