package io.ringcall.cli;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.StringJoiner;
import org.HdrHistogram.Histogram;

/** The round trips of one run, and the ways to print them. */
record Latencies(Histogram nanos, long elapsedNanos) {
  private static final List<String> PERCENTILES = List.of("50", "90", "99", "99.9", "99.99");
  private static final int BAR_WIDTH = 40;

  long calls() {
    return nanos.getTotalCount();
  }

  double seconds() {
    return elapsedNanos / 1e9;
  }

  double callsPerSecond() {
    return calls() / seconds();
  }

  double microsAt(double percentile) {
    return nanos.getValueAtPercentile(percentile) / 1e3;
  }

  List<String> table() {
    List<String> lines = new ArrayList<>();
    lines.add(String.format(Locale.ROOT, "%10s %12s", "", "us"));
    summaryMicros()
        .forEach(
            (name, micros) -> lines.add(String.format(Locale.ROOT, "%10s %12.2f", name, micros)));
    return lines;
  }

  /** A bar for each power of two. Even one call gets a visible bar. */
  List<String> histogram() {
    Map<Long, Long> buckets = buckets();
    long tallest = Collections.max(buckets.values());
    List<String> lines = new ArrayList<>();
    lines.add(String.format(Locale.ROOT, "%10s %12s", "below us", "calls"));
    buckets.forEach(
        (belowNanos, count) -> {
          String bar = "#".repeat((int) Math.ceil((double) BAR_WIDTH * count / tallest));
          lines.add(
              String.format(Locale.ROOT, "%10.1f %12d %s", belowNanos / 1e3, count, bar)
                  .stripTrailing());
        });
    return lines;
  }

  /** The members of a JSON object, without its braces. */
  String jsonMembers() {
    StringJoiner summary = new StringJoiner(", ", "{", "}");
    summaryMicros()
        .forEach(
            (name, micros) ->
                summary.add(String.format(Locale.ROOT, "\"%s\": %.3f", name, micros)));
    StringJoiner bars = new StringJoiner(", ", "[", "]");
    buckets()
        .forEach(
            (belowNanos, count) ->
                bars.add(
                    String.format(
                        Locale.ROOT,
                        "{\"belowMicros\": %.3f, \"calls\": %d}",
                        belowNanos / 1e3,
                        count)));
    return String.format(
        Locale.ROOT,
        "\"calls\": %d, \"seconds\": %.3f, \"callsPerSecond\": %.1f, \"latencyMicros\": %s, \"histogram\": %s",
        calls(),
        seconds(),
        callsPerSecond(),
        summary,
        bars);
  }

  private Map<String, Double> summaryMicros() {
    Map<String, Double> micros = new LinkedHashMap<>();
    micros.put("min", nanos.getMinValue() / 1e3);
    PERCENTILES.forEach(at -> micros.put("p" + at, microsAt(Double.parseDouble(at))));
    micros.put("max", nanos.getMaxValue() / 1e3);
    micros.put("mean", nanos.getMean() / 1e3);
    return micros;
  }

  private Map<Long, Long> buckets() {
    Map<Long, Long> counts = new LinkedHashMap<>();
    long from = Long.highestOneBit(nanos.getMinValue());
    while (from <= nanos.getMaxValue()) {
      long below = Math.max(1, 2 * from);
      counts.put(below, nanos.getCountBetweenValues(from, below - 1));
      from = below;
    }
    return counts;
  }
}
