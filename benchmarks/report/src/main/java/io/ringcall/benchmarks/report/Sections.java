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

  static String headline(Suite suite) {
    Table table = new Table("", "Round trip", "Calls a second, 64 in flight");
    table.add(
        "`shm://`",
        roundTrip(suite, "ringcall-shm", "aeron-ipc") + " Aeron IPC's bare messages",
        "%s million: %s Aeron IPC"
            .formatted(millions(suite, "ringcall-shm"), rate(suite, "ringcall-shm", "aeron-ipc")));
    table.add(
        "`tcp://`",
        roundTrip(suite, "ringcall-tcp", "netty-epoll-spin") + " bare spinning Netty",
        "%s million: %s RSocket, %s gRPC"
            .formatted(
                millions(suite, "ringcall-tcp"),
                rate(suite, "ringcall-tcp", "rsocket"),
                rate(suite, "ringcall-tcp", "grpc")));
    return table.toString();
  }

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
      for (String bytes : own.distinct("bytes")) {
        Suite sized = own.where("bytes", bytes);
        table.add(
            Table.code(peer),
            Table.count(bytes),
            sized.medianOf("p50_us"),
            sized.medianOf("p99_us"),
            sized.medianOf("calls_per_s") * Double.parseDouble(bytes) / 1e6,
            sized.medianOf("heap_bytes_per_call"),
            sized.medianOf("service_heap_bytes_per_call"));
      }
      Suite larger = own.where("bytes", LARGER_BYTES);
      Suite smaller = own.where("bytes", SMALLER_BYTES);
      scaling.add(
          Table.code(peer),
          times(larger.over(smaller, "p50_us")),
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
      for (String backend : alike.distinct("backend")) {
        Suite own = alike.where("backend", backend);
        table.add(
            Table.code(backend),
            connections,
            own.medianOf("requests_per_s"),
            times(own.over(alike.where("backend", "grpc"), "requests_per_s")),
            own.medianOf("p50_us"),
            own.medianOf("p99_us"),
            own.medianOf("p99.9_us"));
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
          value.isEmpty() ? "" : Table.code(parameter + "=" + value),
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

  private static String roundTrip(Suite suite, String ours, String theirs) {
    Suite own = suite.peer(ours, 1);
    return "%s µs: %s"
        .formatted(
            Table.figure(own.medianOf("p50_us")), times(own.over(suite.peer(theirs, 1), "p50_us")));
  }

  private static String millions(Suite suite, String ours) {
    return Table.figure(suite.peer(ours, 64).medianOf("calls_per_s") / 1e6);
  }

  private static String rate(Suite suite, String ours, String theirs) {
    return times(suite.peer(ours, 64).over(suite.peer(theirs, 64), "calls_per_s"));
  }

  private static double heap(Suite suite) {
    return suite.medianOf("heap_bytes_per_call") + suite.medianOf("service_heap_bytes_per_call");
  }

  private static String times(double[] ratioOfEachRun) {
    return times(Suite.median(ratioOfEachRun));
  }

  private static String times(double ratio) {
    return Table.figure(ratio) + (Double.isFinite(ratio) ? " ×" : "");
  }
}
