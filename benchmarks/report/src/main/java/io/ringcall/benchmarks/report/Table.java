package io.ringcall.benchmarks.report;

import java.util.Locale;

/** A Markdown table. */
final class Table {
  private final StringBuilder text = new StringBuilder();

  Table(String... headings) {
    add((Object[]) headings);
    text.append("|---".repeat(headings.length)).append("|\n");
  }

  /** A {@code Double} is a measured figure, and is rounded. */
  void add(Object... cells) {
    for (Object cell : cells) {
      text.append("| ").append(cell instanceof Double value ? figure(value) : cell).append(' ');
    }
    text.append("|\n");
  }

  static String figure(double value) {
    if (!Double.isFinite(value)) {
      return "not measured";
    }
    return String.format(Locale.ROOT, value < 10 ? "%.2f" : value < 100 ? "%.1f" : "%,.0f", value);
  }

  /** The median of the runs' ratios. */
  static String times(double[] ratioOfEachRun) {
    double ratio = Suite.median(ratioOfEachRun);
    return figure(ratio) + (Double.isFinite(ratio) ? " ×" : "");
  }

  static String code(String name) {
    return "`" + name + "`";
  }

  @Override
  public String toString() {
    return text.toString();
  }
}
