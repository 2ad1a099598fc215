package io.ringcall.benchmarks.goodput;

import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** Offers each subject each load in turn, open loop, and prints a row for each. */
public final class Goodput {
  /** As multiples of capacity. */
  private static final List<String> LOADS = List.of("0.5", "1", "1.5", "3", "10");

  private static final String WARM_UP_LOAD = "3";
  private static final int BOUNDED_QUEUE = 64;
  private static final long SETTLE_NANOS = TimeUnit.SECONDS.toNanos(2);
  private static final long MEASURE_NANOS = TimeUnit.SECONDS.toNanos(4);
  private static final double NANOS_PER_SECOND = 1e9;

  private Goodput() {}

  public static void main(String[] args) throws IOException, InterruptedException {
    List<Subject> subjects =
        List.of(
            Subject.ringcall(),
            Subject.grpc("grpc", Integer.MAX_VALUE),
            Subject.grpc("grpc-bounded", BOUNDED_QUEUE));
    for (Subject subject : subjects) {
      offer(subject, WARM_UP_LOAD);
    }
    System.out.println("peer\tload\tgoodput\tp99_ms");
    for (String load : LOADS) {
      for (Subject subject : subjects) {
        long[] nanos = offer(subject, load);
        double percent = 100 * nanos.length / (Subject.CAPACITY * MEASURE_NANOS / NANOS_PER_SECOND);
        Object p99 = nanos.length == 0 ? "-" : nanos[nanos.length * 99 / 100] / 1e6;
        System.out.printf(Locale.ROOT, "%s\t%s\t%.1f\t%s%n", subject.name(), load, percent, p99);
      }
    }
    System.exit(0);
  }

  /** Returns the sorted latencies, from when each was due, of the successes that count. */
  private static long[] offer(Subject subject, String load) throws InterruptedException {
    double gapNanos = NANOS_PER_SECOND / (Subject.CAPACITY * Double.parseDouble(load));
    int calls = (int) ((SETTLE_NANOS + MEASURE_NANOS) / gapNanos);
    Queue<Long> latencies = new ConcurrentLinkedQueue<>();
    Semaphore ended = new Semaphore(0);
    long startNanos = System.nanoTime();
    for (int i = 0; i < calls; i++) {
      long dueNanos = startNanos + (long) (i * gapNanos);
      LockSupport.parkNanos(dueNanos - System.nanoTime());
      subject
          .call()
          .accept(
              succeeded -> {
                long now = System.nanoTime();
                long intoWindow = now - startNanos - SETTLE_NANOS;
                if (succeeded && intoWindow >= 0 && intoWindow < MEASURE_NANOS) {
                  latencies.add(now - dueNanos);
                }
                ended.release();
              });
    }
    if (!ended.tryAcquire(calls, 30 * Subject.TIMEOUT.toNanos(), TimeUnit.NANOSECONDS)) {
      System.err.println("some calls of " + subject.name() + " never ended");
      System.exit(1);
    }
    return latencies.stream().mapToLong(Long::longValue).sorted().toArray();
  }
}
