package io.ringcall.benchmarks.report;

import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The charts. One that has no figures stays blank. */
final class Charts {
  private static final int BARS_LEFT = 160;
  private static final int LONGEST_BAR = 490;
  private static final int BARS_TOP = 62;
  private static final int BAR_PITCH = 26;
  private static final int KIB = 1024;

  private record Bar(String name, double value) {}

  private Charts() {}

  static Svg roundTrip(Suite echo) {
    return bars("Median round trip of 32 bytes, in µs (less is better)", echo, 1, "p50_us");
  }

  static Svg rate(Suite echo) {
    return bars("Calls a second with 64 in flight (more is better)", echo, 64, "calls_per_s");
  }

  static Svg payloads(Suite suite) {
    List<Long> sizes = suite.distinct("bytes").stream().map(Long::valueOf).sorted().toList();
    LineChart chart =
        new LineChart(
            LineChart.Scale.LOG_MICROSECONDS,
            sizes.stream().map(Charts::size).toList(),
            sizes.stream().mapToDouble(bytes -> Math.log(bytes.doubleValue())).toArray());
    for (String peer : suite.distinct("peer")) {
      Suite own = suite.where("peer", peer);
      chart.add(
          peer,
          sizes.stream().mapToDouble(at -> own.where("bytes", at).medianOf("p50_us")).toArray());
    }
    return chart.draw("Median round trip against payload size");
  }

  static Svg load(Suite suite) {
    List<String> names = Sections.PERCENTILES;
    LineChart chart =
        new LineChart(
            LineChart.Scale.LOG_MICROSECONDS,
            names,
            IntStream.range(0, names.size()).asDoubleStream().toArray());
    for (Row row : suite.rows()) {
      chart.add(
          "%s, %s/s".formatted(row.text("scheme"), Table.count(row.text("rate"))),
          names.stream().mapToDouble(name -> row.number(name + "_us")).toArray());
    }
    return chart.draw("Latency at a fixed offered load");
  }

  static Svg goodput(Suite suite) {
    List<String> loads = suite.distinct("load");
    LineChart chart =
        new LineChart(
            LineChart.Scale.PERCENT,
            loads.stream().map(load -> load + " ×").toList(),
            loads.stream().mapToDouble(load -> Math.log(Double.parseDouble(load))).toArray());
    for (String peer : suite.distinct("peer")) {
      Suite own = suite.where("peer", peer);
      chart.add(
          peer,
          loads.stream().mapToDouble(at -> own.where("load", at).medianOf("goodput")).toArray());
    }
    return chart.draw("Goodput against offered load, both relative to capacity");
  }

  private static Svg bars(String title, Suite suite, int inFlight, String column) {
    List<Bar> bars =
        Stream.of(
                "ringcall-shm",
                "ringcall-tcp",
                "ringcall-tcp-sleep",
                "aeron-ipc",
                "netty-epoll-spin",
                "netty-epoll",
                "rsocket",
                "grpc")
            .map(peer -> new Bar(peer, suite.peer(peer, inFlight).medianOf(column)))
            .filter(bar -> Double.isFinite(bar.value))
            .sorted(Comparator.comparingDouble(Bar::value))
            .toList();
    Svg svg = new Svg(title, BARS_TOP + BAR_PITCH * bars.size());
    double y = BARS_TOP;
    for (Bar bar : bars) {
      double length = bar.value / bars.get(bars.size() - 1).value * LONGEST_BAR;
      svg.text(BARS_LEFT - 10, y, "end", bar.name);
      svg.bar(BARS_LEFT, y, length, bar.name.startsWith("ringcall") ? Svg.BLUE : Svg.GREY);
      svg.text(BARS_LEFT + length + 8, y, "start", Table.figure(bar.value));
      y += BAR_PITCH;
    }
    return svg;
  }

  private static String size(long bytes) {
    if (bytes < KIB) {
      return bytes + " B";
    }
    return bytes < KIB * KIB ? bytes / KIB + "K" : bytes / KIB / KIB + "M";
  }
}
