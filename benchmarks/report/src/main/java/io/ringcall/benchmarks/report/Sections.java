package io.ringcall.benchmarks.report;

import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** The tables of figures that have no target. With several runs, each figure is their median. */
final class Sections {
  private Sections() {}

  static String echo(Suite suite) {
    Table table = new Table("Row", "p50 µs", "p99 µs", "p99.9 µs", "Calls/s, 64 in flight");
    for (String peer : suite.distinct("peer").stream().sorted().toList()) {
      Suite single = suite.peer(peer, 1);
      Suite busy = suite.peer(peer, 64);
      table.add(
          Table.code(peer),
          single.medianOf("p50_us"),
          single.medianOf("p99_us"),
          single.medianOf("p99.9_us"),
          busy.isEmpty() ? "" : Table.figure(busy.medianOf("calls_per_s")));
    }
    return table.toString();
  }

  /** Each echo beside the row that {@code baseOf} names for it. */
  static String beside(Suite suite, UnaryOperator<String> baseOf) {
    Table table = new Table("Row", "p50 µs", "To gRPC", "Calls/s, 64 in flight", "To gRPC");
    for (String peer : suite.distinct("peer")) {
      Suite single = suite.peer(peer, 1);
      Suite busy = suite.peer(peer, 64);
      table.add(
          Table.code(peer),
          single.medianOf("p50_us"),
          Table.times(single.over(suite.peer(baseOf.apply(peer), 1), "p50_us")),
          busy.medianOf("calls_per_s"),
          Table.times(busy.over(suite.peer(baseOf.apply(peer), 64), "calls_per_s")));
    }
    return table.toString();
  }

  static String streams(Suite suite) {
    Table table = new Table("Row", "Items/s", "To gRPC");
    for (String peer : suite.distinct("peer")) {
      Suite own = suite.peer(peer, 1);
      table.add(
          Table.code(peer),
          own.medianOf("calls_per_s"),
          Table.times(own.over(suite.peer("grpc-stream", 1), "calls_per_s")));
    }
    return table.toString();
  }

  static String cpu(Suite suite) {
    Table table = new Table("Row", "CPU µs a call", "To gRPC", "p50 µs", "p99 µs");
    for (String peer : suite.distinct("peer")) {
      Suite own = suite.where("peer", peer);
      table.add(
          Table.code(peer),
          own.medianOf("cpu_us_per_call"),
          Table.times(own.over(suite.where("peer", "grpc-default"), "cpu_us_per_call")),
          own.medianOf("p50_us"),
          own.medianOf("p99_us"));
    }
    return table.toString();
  }

  static String gateway(Suite suite) {
    Table table = new Table("Backend", "Requests/s, 64 connections", "p99 µs", "At one", "p99 µs");
    for (String backend : suite.distinct("backend")) {
      Suite busy = suite.backend(backend, 64);
      Suite single = suite.backend(backend, 1);
      table.add(
          Table.code(backend),
          busy.medianOf("requests_per_s"),
          busy.medianOf("p99_us"),
          single.medianOf("requests_per_s"),
          single.medianOf("p99_us"));
    }
    return table.toString();
  }

  static String goodput(Suite suite) {
    List<String> peers = suite.distinct("peer");
    Stream<String> headings =
        peers.stream().flatMap(peer -> Stream.of(Table.code(peer) + " %", "p99 ms"));
    Table table = new Table(Stream.concat(Stream.of("Offered"), headings).toArray(String[]::new));
    for (String load : suite.distinct("load")) {
      List<Object> cells = new ArrayList<>(List.of(load + " ×"));
      for (String peer : peers) {
        Suite point = suite.where("load", load).where("peer", peer);
        double p99 = point.medianOf("p99_ms");
        cells.add(point.medianOf("goodput"));
        cells.add(Double.isNaN(p99) ? "none" : (Object) p99);
      }
      table.add(cells.toArray());
    }
    return table.toString();
  }
}
