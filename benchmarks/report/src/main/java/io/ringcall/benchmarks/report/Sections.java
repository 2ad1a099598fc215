package io.ringcall.benchmarks.report;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The tables of absolute figures. With several runs, each figure is their median. */
final class Sections {
  static final List<String> PERCENTILES = List.of("p50", "p90", "p99", "p99.9", "p99.99", "max");

  private static final String SMALLER_BYTES = "409600";
  private static final String LARGER_BYTES = "4194304";

  private Sections() {}

  static String echo(Suite suite) {
    Table table =
        new Table(
            "Row",
            "p50 µs",
            "p99 µs",
            "p99.9 µs",
            "Calls/s, 64 in flight",
            "Caller's heap, bytes a call");
    for (String peer : suite.distinct("peer").stream().sorted().toList()) {
      Suite single = suite.peer(peer, 1);
      Suite busy = suite.peer(peer, 64);
      table.add(
          Table.code(peer),
          single.medianOf("p50_us"),
          single.medianOf("p99_us"),
          single.medianOf("p99.9_us"),
          busy.isEmpty() ? "" : Table.figure(busy.medianOf("calls_per_s")),
          suite.where("peer", peer).medianOf("heap_bytes_per_call"));
    }
    return table.toString();
  }

  static String growth(Suite suite) {
    Table table = new Table("Row", "In flight", "Calls/s");
    for (String peer : suite.distinct("peer")) {
      for (String inFlight : suite.where("peer", peer).distinct("in_flight")) {
        table.add(Table.code(peer), inFlight, suite.peer(peer, inFlight).medianOf("calls_per_s"));
      }
    }
    return Targets.growth(suite) + "\n" + table;
  }

  static String payloads(Suite suite) {
    Table table =
        new Table(
            "Row",
            "Bytes",
            "p50 µs",
            "p99 µs",
            "MB/s each way",
            "Caller's heap, bytes a call",
            "Service's heap");
    Table scaling =
        new Table("10.24 × the bytes: 4,194,304 against 409,600", "p50", "Heap at both ends");
    for (String peer : suite.distinct("peer")) {
      Suite own = suite.where("peer", peer);
      for (Row row : own.rows()) {
        table.add(
            Table.code(peer),
            Table.count(row.text("bytes")),
            row.number("p50_us"),
            row.number("p99_us"),
            row.number("calls_per_s") * row.number("bytes") / 1e6,
            row.number("heap_bytes_per_call"),
            row.number("service_heap_bytes_per_call"));
      }
      Suite larger = own.where("bytes", LARGER_BYTES);
      Suite smaller = own.where("bytes", SMALLER_BYTES);
      scaling.add(
          Table.code(peer),
          times(larger.medianOf("p50_us") / smaller.medianOf("p50_us")),
          times(heap(larger) / heap(smaller)));
    }
    return table + "\n" + scaling;
  }

  static String load(Suite suite) {
    Stream<String> percentiles = PERCENTILES.stream().map(name -> name + " µs");
    Stream<String> headings =
        Stream.concat(Stream.of("Transport", "Offered calls/s", "Calls"), percentiles);
    Table table = new Table(headings.toArray(String[]::new));
    for (Row row : suite.rows()) {
      List<Object> cells = new ArrayList<>();
      cells.add(Table.code(row.text("scheme") + "://"));
      cells.add(Table.count(row.text("rate")));
      cells.add(Table.count(row.text("calls")));
      PERCENTILES.forEach(name -> cells.add(row.number(name + "_us")));
      table.add(cells.toArray());
    }
    return table.toString();
  }

  static String gateway(Suite suite) {
    Table table =
        new Table(
            "Backend",
            "Connections",
            "Requests/s",
            "Against `grpc`",
            "p50 µs",
            "p99 µs",
            "p99.9 µs");
    for (String connections : suite.distinct("connections")) {
      Suite alike = suite.where("connections", connections);
      double grpc = alike.where("backend", "grpc").medianOf("requests_per_s");
      for (Row row : alike.rows()) {
        table.add(
            Table.code(row.text("backend")),
            connections,
            row.number("requests_per_s"),
            times(row.number("requests_per_s") / grpc),
            row.number("p50_us"),
            row.number("p99_us"),
            row.number("p99.9_us"));
      }
    }
    return table.toString();
  }

  static String jmh(Suite suite) {
    Table table = new Table("Benchmark", "With", "ns", "± ns (99.9%)", "Heap bytes");
    for (Row row : suite.where("Unit", "ns/op").rows()) {
      String name = row.text("Benchmark");
      String parameter = name.contains(".Lease.") ? "inFlight" : "payload";
      String value = row.text("Param: " + parameter);
      table.add(
          Table.code(name.substring(name.indexOf(".jmh.") + ".jmh.".length())),
          Table.code(parameter + "=" + value),
          row.number("Score"),
          row.number("Score Error (99.9%)"),
          suite
              .where("Benchmark", name + ":gc.alloc.rate.norm")
              .where("Param: " + parameter, value)
              .medianOf("Score"));
    }
    return table.toString();
  }

  static String guest(Suite suite) {
    Table table = new Table("Caller and service", "Calls", "p50 µs, emulated", "p99 µs, emulated");
    for (Row row : suite.rows()) {
      table.add(
          Table.code(row.text("peer")),
          Table.count(row.text("calls")),
          row.number("p50_us"),
          row.number("p99_us"));
    }
    return table.toString();
  }

  private static double heap(Suite suite) {
    return suite.medianOf("heap_bytes_per_call") + suite.medianOf("service_heap_bytes_per_call");
  }

  private static String times(double ratio) {
    return Table.figure(ratio) + (Double.isFinite(ratio) ? " ×" : "");
  }
}
