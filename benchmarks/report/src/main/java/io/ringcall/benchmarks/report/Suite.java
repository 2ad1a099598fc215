package io.ringcall.benchmarks.report;

import java.io.IOException;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/** What a suite left in its folder: 1.tsv, 2.tsv and so on, one a run, and about.properties. */
record Suite(List<Row> rows, int runs, Properties about) {
  static Suite read(Path folder) throws IOException {
    List<Row> rows = new ArrayList<>();
    int runs = 0;
    while (Files.exists(folder.resolve((runs + 1) + ".tsv"))) {
      List<String> lines = Files.readAllLines(folder.resolve((runs + 1) + ".tsv"));
      for (int i = 1; i < lines.size(); i++) {
        if (!lines.get(i).equals(lines.get(0))) { // Each group of rows repeats the heading.
          rows.add(new Row(runs, cells(lines.get(0), lines.get(i))));
        }
      }
      runs++;
    }
    Properties about = new Properties();
    if (!rows.isEmpty()) {
      try (Reader reader = Files.newBufferedReader(folder.resolve("about.properties"))) {
        about.load(reader);
      }
    }
    return new Suite(rows, runs, about);
  }

  /** There is none if any run failed. */
  static double median(double[] values) {
    double[] sorted = Arrays.stream(values).filter(Double::isFinite).sorted().toArray();
    int count = sorted.length;
    return count == 0 || count < values.length
        ? Double.NaN
        : (sorted[(count - 1) / 2] + sorted[count / 2]) / 2;
  }

  boolean isEmpty() {
    return rows.isEmpty();
  }

  Suite where(String column, Object value) {
    return new Suite(rows.stream().filter(row -> row.has(column, value)).toList(), runs, about);
  }

  Suite peer(String name, Object inFlight) {
    return where("peer", name).where("in_flight", inFlight);
  }

  Suite backend(String name, Object connections) {
    return where("backend", name).where("connections", connections);
  }

  List<String> distinct(String column) {
    return rows.stream().map(row -> row.text(column)).distinct().toList();
  }

  /** A figure for each run. Where several rows of a run have one, it is the largest. */
  double[] byRun(String column) {
    return IntStream.range(0, runs)
        .mapToDouble(run -> figures(run, column).max().orElse(Double.NaN))
        .toArray();
  }

  double medianOf(String column) {
    return median(byRun(column));
  }

  /** This one's figure over the other's, within each run. */
  double[] over(Suite other, String column) {
    double[] above = byRun(column);
    double[] below = other.byRun(column);
    return IntStream.range(0, runs).mapToDouble(run -> above[run] / below[run]).toArray();
  }

  String conditions() {
    return "`%s`, %s, on %s; JDK %s, %s collector."
        .formatted(
            about.get("command"),
            runs == 1 ? "one run" : "median of " + runs + " runs",
            about.get("machine"),
            about.get("jdk"),
            about.get("collector"));
  }

  private DoubleStream figures(int run, String column) {
    return rows.stream().filter(row -> row.run() == run).mapToDouble(row -> row.number(column));
  }

  private static Map<String, String> cells(String heading, String line) {
    String[] names = heading.split("\t", -1);
    String[] values = line.split("\t", -1);
    if (values.length != names.length) {
      throw new IllegalArgumentException("the row '%s' does not fit '%s'".formatted(line, heading));
    }
    Map<String, String> cells = new HashMap<>();
    for (int i = 0; i < names.length; i++) {
      cells.put(names[i], values[i]);
    }
    return cells;
  }
}
