package io.ringcall.benchmarks.report;

import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** The charts. One that has no figures stays blank. */
final class Charts {
  private static final int BARS_LEFT = 160;
  private static final int LONGEST_BAR = 490;
  private static final int BARS_TOP = 62;
  private static final int BAR_PITCH = 26;

  private record Bar(String name, double value) {}

  private Charts() {}

  static Svg roundTrip(Suite tcp) {
    return bars("Median round trip over TCP, in µs (less is better)", tcp, 1, "p50_us");
  }

  static Svg rate(Suite tcp) {
    return bars(
        "Calls a second over TCP, with 64 in flight (more is better)", tcp, 64, "calls_per_s");
  }

  static Svg goodput(Suite suite) {
    List<String> loads = suite.distinct("load");
    LineChart chart =
        new LineChart(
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
                "ringcall-tcp",
                "ringcall-tcp-sleep",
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
      svg.bar(BARS_LEFT, y, length, Svg.colourOf(bar.name));
      svg.text(BARS_LEFT + length + 8, y, "start", Table.figure(bar.value));
      y += BAR_PITCH;
    }
    return svg;
  }
}
