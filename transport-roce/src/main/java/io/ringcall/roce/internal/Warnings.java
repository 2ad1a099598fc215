package io.ringcall.roce.internal;

import io.ringcall.internal.Log;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/** Limits a listener's warnings about callers, so that strangers cannot fill the log. */
final class Warnings {
  private static final long NANOS_BETWEEN = TimeUnit.SECONDS.toNanos(1);

  private final AtomicLong nextNanos = new AtomicLong(System.nanoTime());

  /** Any thread. */
  void warn(String text) {
    long next = nextNanos.get();
    long now = System.nanoTime();
    if (now - next >= 0 && nextNanos.compareAndSet(next, now + NANOS_BETWEEN)) {
      Log.warn(text);
    } else {
      Log.debug(text);
    }
  }
}
