package io.ringcall.benchmarks.duel;

import java.util.concurrent.TimeUnit;

/** Times a workload in turns, and sizes each turn by the last so that it takes about 60 ms. */
final class TimedRow {
  private static final long TURN_NANOS = TimeUnit.MILLISECONDS.toNanos(60);
  private static final long MIN_OPERATIONS = 8;
  private static final long MAX_GROWTH = 8;

  /** Long enough for this row's threads to stop spinning before the next row starts. */
  private static final long SETTLE_MILLIS = 4;

  private final String name;
  private final Workload workload;
  private long operations = MIN_OPERATIONS;

  TimedRow(String name, Workload workload) {
    this.name = name;
    this.workload = workload;
  }

  /** Returns the nanoseconds of one operation. */
  double takeTurn() throws InterruptedException {
    run(2); // Wakes the other end.
    long startNanos = System.nanoTime();
    run(operations);
    double nanos = (System.nanoTime() - startNanos) / (double) operations;
    long fitting = (long) (TURN_NANOS / nanos);
    operations = Math.max(MIN_OPERATIONS, Math.min(operations * MAX_GROWTH, fitting));
    Thread.sleep(SETTLE_MILLIS);
    return nanos;
  }

  private void run(long count) throws InterruptedException {
    long right = workload.run(count);
    if (right != count) {
      throw new IllegalStateException(
          "%s got %d of %d answers right".formatted(name, right, count));
    }
  }
}
