package io.ringcall.benchmarks.report;

import java.util.Map;

/** A line of results, by the names in its file's heading. A missing figure is NaN throughout. */
record Row(int run, Map<String, String> cells) {
  String text(String column) {
    return cells.getOrDefault(column, "-");
  }

  double number(String column) {
    String text = text(column);
    return text.equals("-") ? Double.NaN : Double.parseDouble(text);
  }

  boolean has(String column, Object value) {
    return text(column).equals(value.toString());
  }
}
