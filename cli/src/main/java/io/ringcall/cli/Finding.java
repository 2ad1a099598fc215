package io.ringcall.cli;

/**
 * One line of {@code doctor}.
 *
 * @param remedy empty where there is nothing to do, or the text already says what
 */
record Finding(Verdict verdict, String subject, String text, String remedy) {
  enum Verdict {
    OK,
    /** Something is absent, and this machine was not meant to have it. */
    NOTE,
    /** It works, but slowly or only up to a point. */
    WARN,
    /** A transport that this machine should have cannot work. */
    FAIL
  }

  static Finding ok(String subject, String text) {
    return new Finding(Verdict.OK, subject, text, "");
  }

  static String size(long bytes) {
    return bytes >= 1 << 20 ? (bytes >> 20) + " MiB" : (bytes >> 10) + " KiB";
  }
}
