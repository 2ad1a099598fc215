package io.ringcall.testkit;

import java.util.function.LongSupplier;

/** A clock that is stopped during a leak check, so that no timeout hides a leak. Thread-safe. */
final class StoppableClock implements LongSupplier {
  private final LongSupplier source;
  private boolean stopped;
  private long stoppedAtNanos;
  private long lostNanos;

  StoppableClock(LongSupplier source) {
    this.source = source;
  }

  @Override
  public synchronized long getAsLong() {
    return stopped ? stoppedAtNanos : source.getAsLong() - lostNanos;
  }

  synchronized void stop() {
    stoppedAtNanos = getAsLong();
    stopped = true;
  }

  synchronized void resume() {
    if (stopped) {
      lostNanos = source.getAsLong() - stoppedAtNanos;
      stopped = false;
    }
  }
}
