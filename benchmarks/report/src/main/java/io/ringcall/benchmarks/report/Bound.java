package io.ringcall.benchmarks.report;

import java.math.BigDecimal;
import java.util.function.DoublePredicate;

/** A limit on a figure, and how it is written. */
record Bound(String text, DoublePredicate holds) {
  static final Bound NONE = new Bound("", value -> true);
  static final Bound BELOW_ONE = new Bound("< 1", value -> value < 1);

  /** A service allocates a little to report its count, so a figure that rounds to 0 is 0. */
  static final Bound ZERO = new Bound("0", value -> value < 0.5);

  static Bound atMost(double limit) {
    return new Bound("≤ " + plain(limit), value -> value <= limit);
  }

  static Bound atLeast(double limit) {
    return new Bound("≥ " + plain(limit), value -> value >= limit);
  }

  String judge(double value) {
    if (text.isEmpty() || Double.isNaN(value)) {
      return text;
    }
    return text + (holds.test(value) ? ": met" : ": **missed**");
  }

  private static String plain(double value) {
    return BigDecimal.valueOf(value).stripTrailingZeros().toPlainString();
  }
}
