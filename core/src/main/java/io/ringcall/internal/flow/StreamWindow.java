package io.ringcall.internal.flow;

import java.util.function.LongSupplier;

/**
 * The bytes that a stream's sender may have on their way. The receiver queues nothing, so the
 * window costs neither end any heap. It is kept small because whatever is on its way delays the
 * connection's other calls, and grows to what the link carries in its quickest round trip. Owned by
 * the loop.
 */
final class StreamWindow {
  /** Credit comes in steps, so the window needs more than one round trip's bytes to stay full. */
  private static final int ROUND_TRIPS = 3;

  private static final long NO_PROBE = -1;

  private final LongSupplier clock;
  private final long maxSize;
  private long size;
  private long sent;
  private long credited;
  private boolean wasShut;

  // One item at a time is timed, from its sending until its bytes are credited.
  private long probeEnd = NO_PROBE;
  private long probeNanos;
  private long creditedBeforeProbe;
  private long quickestNanos = Long.MAX_VALUE;

  StreamWindow(LongSupplier clock, long size, long maxSize) {
    this.clock = clock;
    this.size = size;
    this.maxSize = Math.max(size, maxSize);
  }

  boolean isOpen() {
    return sent - credited < size;
  }

  void onSent(long bytes) {
    sent += bytes;
    wasShut |= !isOpen();
    if (probeEnd == NO_PROBE && size < maxSize) {
      probeEnd = sent;
      probeNanos = clock.getAsLong();
      creditedBeforeProbe = credited;
    }
  }

  void onCredit(long bytes) {
    credited = Math.min(credited + bytes, sent);
    if (probeEnd == NO_PROBE || credited < probeEnd) {
      return;
    }
    long tookNanos = Math.max(1, clock.getAsLong() - probeNanos);
    quickestNanos = Math.min(quickestNanos, tookNanos);
    if (wasShut) {
      double perRoundTrip = (double) (credited - creditedBeforeProbe) * quickestNanos / tookNanos;
      size = Math.max(size, Math.min((long) (ROUND_TRIPS * perRoundTrip), maxSize));
    }
    probeEnd = NO_PROBE;
    wasShut = false;
  }
}
