package io.ringcall.benchmarks;

import java.lang.management.ManagementFactory;
import java.util.Locale;
import java.util.OptionalLong;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.HdrHistogram.Histogram;

/** One row's figures, gathered over many short turns, between which its load is stopped. */
final class Measurement {
  private static final long LEAD_IN_MILLIS = 10;
  private static final long TURN_MILLIS = 100;

  /** Long enough for a loop that backs off to be asleep when its process is stopped. */
  private static final long SETTLE_MILLIS = 5;

  private final Peer peer;
  private final Peer.Client client;
  private final Load load;
  private final int inFlight;
  private final Histogram latency;
  private final OptionalLong serviceBytesBefore;
  private final long bytesBefore;
  private final long callsBefore;
  private final long jitMillisBefore = jitMillis();

  private Histogram interval;
  private long timedCalls;
  private long timedNanos;

  Measurement(Peer peer, Peer.Client client, Load load, int inFlight) {
    this.peer = peer;
    this.client = client;
    this.load = load;
    this.inFlight = inFlight;
    interval = load.latency.getIntervalHistogram();
    latency = new Histogram(interval);
    serviceBytesBefore = peer.serviceAllocatedBytes();
    bytesBefore = Main.allocatedBytes();
    callsBefore = load.calls.get();
  }

  void takeTurn() throws InterruptedException {
    load.start(client, inFlight);
    Thread.sleep(LEAD_IN_MILLIS);
    interval = load.latency.getIntervalHistogram(interval);
    long calls = load.calls.get();
    long nanos = System.nanoTime();
    Thread.sleep(TURN_MILLIS);
    timedCalls += load.calls.get() - calls;
    timedNanos += System.nanoTime() - nanos;
    interval = load.latency.getIntervalHistogram(interval);
    load.stop();
    latency.add(interval);
    Thread.sleep(SETTLE_MILLIS);
  }

  /** For one second, makes calls at this rate from an ordinary thread, one at a time. */
  void takePacedTurn(int callsPerSecond) throws InterruptedException {
    long gapNanos = TimeUnit.SECONDS.toNanos(1) / callsPerSecond;
    long startNanos = System.nanoTime();
    for (int i = 1; i <= callsPerSecond; i++) {
      load.callOnce(client);
      LockSupport.parkNanos(startNanos + i * gapNanos - System.nanoTime());
      load.stop();
    }
    timedCalls += callsPerSecond;
    timedNanos += System.nanoTime() - startNanos;
    interval = load.latency.getIntervalHistogram(interval);
    latency.add(interval);
  }

  long callsPerSecond() {
    return Math.round(timedCalls * 1e9 / timedNanos);
  }

  String row() {
    if (timedCalls == 0) {
      throw new IllegalStateException("no call completed");
    }
    double calls = (double) (load.calls.get() - callsBefore);
    long bytes = Main.allocatedBytes() - bytesBefore;
    String serviceHeap = "-";
    if (serviceBytesBefore.isPresent()) {
      long grown = peer.serviceAllocatedBytes().orElseThrow() - serviceBytesBefore.getAsLong();
      serviceHeap = String.format(Locale.ROOT, "%.2f", grown / calls);
    }
    return String.format(
        Locale.ROOT,
        "%d\t%s\t%d\t%.1f\t%s\t%d",
        inFlight,
        inFlight > 1 ? "-\t-\t-" : percentiles(),
        callsPerSecond(),
        bytes / calls,
        serviceHeap,
        jitMillis() - jitMillisBefore);
  }

  private String percentiles() {
    return String.format(
        Locale.ROOT,
        "%.3f\t%.3f\t%.3f",
        latency.getValueAtPercentile(50) / 1e3,
        latency.getValueAtPercentile(99) / 1e3,
        latency.getValueAtPercentile(99.9) / 1e3);
  }

  private static long jitMillis() {
    return ManagementFactory.getCompilationMXBean().getTotalCompilationTime();
  }
}
