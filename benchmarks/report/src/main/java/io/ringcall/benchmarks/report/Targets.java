package io.ringcall.benchmarks.report;

import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import java.util.function.DoublePredicate;
import java.util.stream.Collectors;

/** What Ringcall is held to. A ratio is taken within each run, and judged by its median. */
final class Targets {
  private static final Bound NONE = new Bound("", value -> true);

  /** The service allocates a little to report its count, so a figure that rounds to 0 is 0. */
  private static final Bound ZERO = new Bound("0", value -> value < 0.5);

  private static final Bound BELOW_ONE = new Bound("< 1", value -> value < 1);
  private static final List<String> SCHEMES = List.of("shm", "tcp");

  private record Bound(String text, DoublePredicate holds) {
    String judge(double value) {
      if (text.isEmpty() || Double.isNaN(value)) {
        return text;
      }
      return text + (holds.test(value) ? ": met" : ": **missed**");
    }
  }

  private record Measure(String name, int inFlight, String column) {
    static final Measure MEDIAN = new Measure("median round trip", 1, "p50_us");
    static final Measure P99 = new Measure("p99", 1, "p99_us");
    static final Measure P999 = new Measure("p99.9", 1, "p99.9_us");
    static final Measure RATE = new Measure("calls/s, 64 in flight", 64, "calls_per_s");
  }

  private final Suite suite;
  private final Table table =
      new Table("Row", "Measure", "Against", "Result", "Each run", "Target", "Aim");

  private Targets(Suite suite) {
    this.suite = suite;
  }

  static String echo(Suite suite) {
    Targets all = new Targets(suite);
    all.ratio("shm", Measure.MEDIAN, "aeron-ipc", atMost(1.25), atMost(0.9));
    all.ratio("shm", Measure.P99, "aeron-ipc", atMost(2), atMost(1));
    all.ratio("shm", Measure.RATE, "aeron-ipc", atLeast(0.6), atLeast(1));
    all.ratio("tcp", Measure.MEDIAN, "netty-epoll-spin", atMost(1.1), atMost(1));
    all.ratio("tcp", Measure.MEDIAN, "rsocket", atMost(0.55), NONE);
    all.ratio("tcp", Measure.RATE, "rsocket", atLeast(4), NONE);
    all.ratio("tcp", Measure.RATE, "grpc", atLeast(12), NONE);
    all.ratio("tcp", Measure.RATE, "netty-epoll-spin", NONE, atLeast(1));
    all.ratio("tcp-sleep", Measure.MEDIAN, "netty-epoll", atMost(1.1), atMost(1));
    for (String scheme : SCHEMES) {
      all.heap(scheme, "caller", "heap_bytes_per_call", atMost(200), atMost(128));
      all.heap(scheme, "service", "service_heap_bytes_per_call", ZERO, NONE);
      all.ratio(scheme + "-proxy", Measure.MEDIAN, "ringcall-" + scheme, atMost(1.2), atMost(1.05));
      all.ratio(scheme + "-block", Measure.MEDIAN, "rsocket-block", BELOW_ONE, atMost(0.5));
      all.ratio(scheme + "-block", Measure.P999, "rsocket-block", BELOW_ONE, atMost(0.5));
    }
    all.ratio("roce-shim", Measure.MEDIAN, "aeron-ipc", atMost(2.5), NONE);
    all.heap("roce-shim", "service", "service_heap_bytes_per_call", ZERO, NONE);
    return all.table.toString();
  }

  static String growth(Suite suite) {
    Targets all = new Targets(suite);
    for (String scheme : SCHEMES) {
      all.cost(scheme + "-4096-slots", 64, scheme + "-64-slots", 64);
      all.cost(scheme + "-4096-slots", 4096, scheme + "-64-slots", 64);
      all.cost(scheme + "-64-slots", 4064, scheme + "-64-slots", 64);
      all.cost(scheme + "-crowd", 1, scheme, 1);
      all.cost(scheme + "-crowd", 64, scheme, 64);
    }
    return all.table.toString();
  }

  private void ratio(String row, Measure measure, String peer, Bound target, Bound aim) {
    Suite ours = suite.peer("ringcall-" + row, measure.inFlight);
    Suite theirs = suite.peer(peer, measure.inFlight);
    add(row, measure.name, Table.code(peer), ours.over(theirs, measure.column), target, aim);
  }

  private void heap(String row, String end, String column, Bound target, Bound aim) {
    double[] bytes = suite.where("peer", "ringcall-" + row).byRun(column);
    add(row, "heap bytes a call at the " + end, "", bytes, target, aim);
  }

  private void cost(String row, int inFlight, String baseline, int baselineInFlight) {
    Suite grown = suite.peer("ringcall-" + row, inFlight);
    Suite base = suite.peer("ringcall-" + baseline, baselineInFlight);
    String against = "`ringcall-%s`, %d in flight".formatted(baseline, baselineInFlight);
    String measure = "time a call, %d in flight".formatted(inFlight);
    add(row, measure, against, base.over(grown, "calls_per_s"), atMost(1.5), NONE);
  }

  private void add(
      String row, String measure, String against, double[] runs, Bound target, Bound aim) {
    double median = Suite.median(runs);
    String unit = against.isEmpty() || Double.isNaN(median) ? "" : " ×";
    table.add(
        Table.code("ringcall-" + row),
        measure,
        against,
        Table.figure(median) + unit,
        Arrays.stream(runs).mapToObj(Table::figure).collect(Collectors.joining(", ")),
        target.judge(median),
        aim.judge(median));
  }

  private static Bound atMost(double limit) {
    return new Bound("≤ " + plain(limit), value -> value <= limit);
  }

  private static Bound atLeast(double limit) {
    return new Bound("≥ " + plain(limit), value -> value >= limit);
  }

  private static String plain(double value) {
    return BigDecimal.valueOf(value).stripTrailingZeros().toPlainString();
  }
}
