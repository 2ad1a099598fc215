package io.ringcall.server;

import io.ringcall.internal.loop.EventLoop;
import io.ringcall.internal.wire.RequestTime;
import java.util.concurrent.TimeUnit;

/**
 * When a connection's latest request was read, and the time that it had left. Calls that were sent
 * in one batch carry the same time, and share a reading of the clock here too, while handlers are
 * quick and the deadline is far. Owned by the loop.
 */
final class ArrivalTime {
  private static final int MAX_CALLS_PER_READING = 16;

  /** The watchdog finds a slow handler well within this. */
  private static final long FAR_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

  private final EventLoop loop;
  private final TransitClock transit;

  private long nanos;
  private long leftNanos;

  // What a call must have in common with the last that was timed, to share its reading.
  private long extra;
  private int flags;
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
    if (sharesLeft > 0
        && extra == this.extra
        && flags == this.flags
        && turnNumber == loop.turnNumber()
        && loop.turn().isQuick()) {
      sharesLeft--;
      return leftNanos;
    }
    this.extra = extra;
    this.flags = flags;
    turnNumber = loop.turnNumber();
    nanos = loop.nanoTime();
    leftNanos = RequestTime.leftNanos(extra, flags) - transit.observe(extra, nanos);
    sharesLeft = leftNanos > FAR_NANOS ? MAX_CALLS_PER_READING - 1 : 0;
    return leftNanos;
  }

  /** Returns the new {@link #nanos}. */
  long timeStream() {
    sharesLeft = 0;
    nanos = loop.nanoTime();
    return nanos;
  }
}
