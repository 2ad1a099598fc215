package io.ringcall.internal.cudaq;

/** A number as CUDA-Q reads one: decimal digits and nothing else. */
final class Decimal {
  private Decimal() {}

  /** Returns -1 for anything else. */
  static long parse(String text) {
    return text.matches("\\d{1,18}") ? Long.parseLong(text) : -1;
  }

  static long parse(String source, String text, long min, long max) {
    long value = parse(text);
    if (value < min || value > max) {
      throw new IllegalArgumentException(
          "%s cannot be '%s': it takes a decimal number from %d to %d"
              .formatted(source, text, min, max));
    }
    return value;
  }
}
