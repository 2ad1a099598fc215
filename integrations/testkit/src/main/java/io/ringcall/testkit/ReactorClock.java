package io.ringcall.testkit;

import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;

/**
 * Follows Reactor's time, real or virtual. When a test swaps one for the other, it goes on from
 * where it was. Thread-safe.
 */
final class ReactorClock implements LongSupplier {
  private Scheduler source = Schedulers.parallel();
  private long sourceNanos = source.now(TimeUnit.NANOSECONDS);
  private long nanos;

  @Override
  @SuppressWarnings("ReferenceEquality") // Each spell of virtual time has its own scheduler.
  public synchronized long getAsLong() {
    long now = source.now(TimeUnit.NANOSECONDS);
    if (now - sourceNanos > 0) {
      nanos += now - sourceNanos;
      sourceNanos = now;
    }
    Scheduler current = Schedulers.parallel();
    if (current != source) {
      source = current;
      sourceNanos = current.now(TimeUnit.NANOSECONDS);
    }
    return nanos;
  }
}
