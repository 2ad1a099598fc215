package io.ringcall.internal.flow;

import io.ringcall.internal.loop.EventLoop;
import java.util.concurrent.TimeUnit;

/**
 * How many tiny items to ask for at once, of a source that answers inside the request. It cannot be
 * stopped there, so the number doubles only while its bursts are quick. Owned by the loop.
 */
final class BurstSize {
  static final int MAX = 16;

  private static final long QUICK_NANOS = TimeUnit.MICROSECONDS.toNanos(20);

  private final EventLoop loop;
  private int items = 1;

  // Bursts that follow one another share the reading of the clock between them.
  private boolean timing;
  private long startNanos;

  BurstSize(EventLoop loop) {
    this.loop = loop;
  }

  int items() {
    return items;
  }

  void reset() {
    items = 1;
  }

  /** Other work may have run since the last burst. */
  void onPause() {
    timing = false;
  }

  void beforeBurst() {
    if (!timing) {
      timing = true;
      startNanos = loop.nanoTime();
    }
  }

  void afterBurst(boolean gaveItems, int maxItems) {
    long now = loop.nanoTime();
    boolean grows = gaveItems && now - startNanos < QUICK_NANOS;
    items = grows ? Math.min(2 * items, Math.min(MAX, maxItems)) : 1;
    startNanos = now;
  }
}
