package io.ringcall.benchmarks.report;

import static io.ringcall.benchmarks.report.Bound.BELOW_ONE;
import static io.ringcall.benchmarks.report.Bound.NONE;
import static io.ringcall.benchmarks.report.Bound.ZERO;
import static io.ringcall.benchmarks.report.Bound.atLeast;
import static io.ringcall.benchmarks.report.Bound.atMost;

import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;

/** What Ringcall is held to. A ratio is taken within each run, and judged by its median. */
final class Targets {
  private record Measure(String name, int inFlight, String column) {
    static final Measure P50 = new Measure("p50", 1, "p50_us");
    static final Measure P99 = new Measure("p99", 1, "p99_us");
    static final Measure P999 = new Measure("p99.9", 1, "p99.9_us");
    static final Measure RATE = new Measure("calls/s", 64, "calls_per_s");
  }

  private final Suite suite;
  private final Table table;

  private Targets(Suite suite, String subject, String measure) {
    this.suite = suite;
    table = new Table(subject, measure, "Against", "Result", "Target", "Aim");
  }

  static String duel(Suite suite) {
    Targets all = new Targets(suite, "Row", "ns");
    all.pair("mono-1", "aeron-1", atMost(1.75), atMost(1));
    all.pair("mono-64", "aeron-64", atMost(2.5), atMost(1.5));
    all.pair("block", "aeron-1", atMost(3), atMost(1.5));
    all.pair("plain", "aeron-1", atMost(3), atMost(1.5));
    all.pair("each", "aeron-64", atMost(1.25), atMost(0.9));
    all.pair("stream", "aeron-64", atMost(0.75), atMost(0.4));
    all.pair("intercepted-64", "mono-64", atMost(1.5), atMost(1.1));
    all.pair("metered-64", "mono-64", atMost(1.5), NONE);
    all.pair("order-64", "fory-order", atMost(1.25), atMost(0.9));
    all.pair("1MiB", "aeron-1MiB", atMost(1.1), atMost(0.7));
    return all.table.toString();
  }

  static String gateway(Suite suite) {
    Targets all = new Targets(suite, "Backend", "Connections");
    for (int connections : List.of(64, 1)) {
      all.requests(connections, "none", atLeast(0.8));
      all.requests(connections, "grpc", atLeast(1.3));
    }
    return all.table.toString();
  }

  static String tcp(Suite suite) {
    Targets all = new Targets(suite, "Row", "Measure");
    all.ratio("tcp", Measure.P50, "netty-epoll-spin", atMost(1.1), atMost(1));
    all.ratio("tcp", Measure.P50, "rsocket", atMost(0.55), NONE);
    all.ratio("tcp", Measure.RATE, "rsocket", atLeast(4), NONE);
    all.ratio("tcp", Measure.RATE, "grpc", atLeast(12), NONE);
    all.ratio("tcp", Measure.RATE, "netty-epoll-spin", NONE, atLeast(1));
    all.ratio("tcp-sleep", Measure.P50, "netty-epoll", atMost(1.1), atMost(1));
    all.ratio("tcp-proxy", Measure.P50, "ringcall-tcp", atMost(1.2), atMost(1.05));
    all.ratio("tcp-block", Measure.P50, "rsocket-block", BELOW_ONE, atMost(0.5));
    all.ratio("tcp-block", Measure.P999, "rsocket-block", BELOW_ONE, atMost(0.5));
    all.callerHeap("tcp");
    all.serviceHeap("tcp");
    return all.table.toString();
  }

  static String shim(Suite suite) {
    Targets all = new Targets(suite, "Row", "Measure");
    all.ratio("roce-shim", Measure.P50, "aeron-ipc", atMost(2.5), NONE);
    all.serviceHeap("roce-shim");
    all.ratio("shm", Measure.P99, "aeron-ipc", atMost(2), atMost(1));
    all.callerHeap("shm");
    all.serviceHeap("shm");
    return all.table.toString();
  }

  static String growth(Suite suite) {
    Targets all = new Targets(suite, "Row", "In flight");
    for (String scheme : List.of("ringcall-shm", "ringcall-tcp")) {
      all.cost(scheme + "-4096-slots", 64, scheme + "-64-slots", 64);
      all.cost(scheme + "-4096-slots", 4096, scheme + "-64-slots", 64);
      all.cost(scheme + "-64-slots", 4064, scheme + "-64-slots", 64);
      all.cost(scheme + "-crowd", 1, scheme, 1);
      all.cost(scheme + "-crowd", 64, scheme, 64);
    }
    return all.table.toString();
  }

  private void pair(String row, String base, Bound target, Bound aim) {
    Suite pair = suite.where("row", row).where("base", base);
    String against = "`%s`, %s ns".formatted(base, Table.figure(pair.medianOf("base_ns")));
    add(row, Table.figure(pair.medianOf("ns")), against, pair.byRun("ratio"), target, aim);
  }

  private void requests(int connections, String base, Bound target) {
    Suite ours = suite.backend("ringcall-tcp", connections);
    double[] ratios = ours.over(suite.backend(base, connections), "requests_per_s");
    add("ringcall-tcp", Integer.toString(connections), Table.code(base), ratios, target, NONE);
  }

  private void ratio(String row, Measure measure, String peer, Bound target, Bound aim) {
    Suite ours = suite.peer("ringcall-" + row, measure.inFlight);
    double[] ratios = ours.over(suite.peer(peer, measure.inFlight), measure.column);
    add("ringcall-" + row, measure.name, Table.code(peer), ratios, target, aim);
  }

  private void cost(String row, int inFlight, String base, int baseInFlight) {
    double[] ratios = suite.peer(base, baseInFlight).over(suite.peer(row, inFlight), "calls_per_s");
    String against = "`%s`, %d".formatted(base, baseInFlight);
    add(row, Integer.toString(inFlight), against, ratios, atMost(1.5), NONE);
  }

  private void callerHeap(String row) {
    double[] bytes = suite.where("peer", "ringcall-" + row).byRun("heap_bytes_per_call");
    add("ringcall-" + row, "caller's heap", "", bytes, atMost(200), atMost(128));
  }

  private void serviceHeap(String row) {
    double[] bytes = suite.where("peer", "ringcall-" + row).byRun("service_heap_bytes_per_call");
    add("ringcall-" + row, "service's heap", "", bytes, ZERO, NONE);
  }

  private void add(
      String row, String measure, String against, double[] runs, Bound target, Bound aim) {
    double median = Suite.median(runs);
    String result = against.isEmpty() ? Table.figure(median) + " bytes" : Table.times(runs);
    if (runs.length > 1) {
      result +=
          Arrays.stream(runs).mapToObj(Table::figure).collect(Collectors.joining(", ", " (", ")"));
    }
    table.add(Table.code(row), measure, against, result, target.judge(median), aim.judge(median));
  }
}
