package io.ringcall.benchmarks;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Locale;
import java.util.OptionalLong;
import org.HdrHistogram.Histogram;

/**
 * Arguments: CLASS VARIANT DIR SIZE, then "server" or "client ADDRESS WARMUP_S SECONDS
 * IN_FLIGHT,...".
 */
public final class Main {
  private Main() {}

  public static void main(String[] args) throws Exception {
    Thread.setDefaultUncaughtExceptionHandler((thread, error) -> fail(error));
    Peer peer = Class.forName(args[0]).asSubclass(Peer.class).getConstructor().newInstance();
    Peer.Setup setup = new Peer.Setup(args[1], Path.of(args[2]));
    if (args[4].equals("server")) {
      System.out.println(peer.serve(setup));
      Thread.currentThread().join(); // Until run, or the timeout that it set, ends the process.
    }
    int[] modes = Arrays.stream(args[8].split(",", -1)).mapToInt(Integer::parseInt).toArray();
    Load load = new Load(Integer.parseInt(args[3]), Arrays.stream(modes).max().orElseThrow());
    Peer.Client client = peer.connect(setup, args[5], load);
    for (int inFlight : modes) {
      load.start(client, inFlight);
      // Asking for the first time would make the JIT start again, just as the measurement does.
      for (long tenths = 10 * Long.parseLong(args[6]); tenths > 0; tenths--) {
        peer.serviceAllocatedBytes();
        Thread.sleep(100);
      }
      String row = measure(peer, load, inFlight, Long.parseLong(args[7]));
      load.stop();
      System.out.println(row);
    }
    Runtime.getRuntime().halt(0);
  }

  /** Ends the process: a run with any error has no figures. */
  public static void fail(Throwable error) {
    error.printStackTrace();
    Runtime.getRuntime().halt(1);
  }

  private static String measure(Peer peer, Load load, int inFlight, long seconds)
      throws InterruptedException {
    long jit = ManagementFactory.getCompilationMXBean().getTotalCompilationTime();
    Histogram latency = load.latency.getIntervalHistogram();
    OptionalLong serviceBytes = peer.serviceAllocatedBytes();
    long bytes = allocatedBytes();
    long calls = load.calls.get();
    long nanos = System.nanoTime();
    Thread.sleep(1000 * seconds);
    calls = load.calls.get() - calls;
    nanos = System.nanoTime() - nanos;
    bytes = allocatedBytes() - bytes;
    latency = load.latency.getIntervalHistogram(latency);
    String serviceHeap = "-";
    if (serviceBytes.isPresent()) {
      long grown = peer.serviceAllocatedBytes().orElseThrow() - serviceBytes.getAsLong();
      serviceHeap = String.format(Locale.ROOT, "%.2f", (double) grown / calls);
    }
    jit = ManagementFactory.getCompilationMXBean().getTotalCompilationTime() - jit;
    if (calls == 0) {
      throw new IllegalStateException("no call completed");
    }
    String percentiles =
        inFlight > 1
            ? "-\t-\t-"
            : String.format(
                Locale.ROOT,
                "%.3f\t%.3f\t%.3f",
                latency.getValueAtPercentile(50) / 1e3,
                latency.getValueAtPercentile(99) / 1e3,
                latency.getValueAtPercentile(99.9) / 1e3);
    return String.format(
        Locale.ROOT,
        "%d\t%s\t%.0f\t%.1f\t%s\t%d",
        inFlight,
        percentiles,
        calls * 1e9 / nanos,
        (double) bytes / calls,
        serviceHeap,
        jit);
  }

  /** The heap that this process's live threads have allocated. */
  public static long allocatedBytes() {
    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    long total = 0;
    for (long bytes : threads.getThreadAllocatedBytes(threads.getAllThreadIds())) {
      total += Math.max(bytes, 0);
    }
    return total;
  }
}
