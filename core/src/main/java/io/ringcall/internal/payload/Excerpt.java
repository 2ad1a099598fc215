package io.ringcall.internal.payload;

import java.util.regex.Pattern;

/** Makes a peer's text fit for a message or a log line. */
final class Excerpt {
  private static final int MAX_LENGTH = 80;
  private static final Pattern UNPRINTABLE = Pattern.compile("\\p{C}");

  private Excerpt() {}

  static String of(String text) {
    String start = text.length() > MAX_LENGTH ? text.substring(0, MAX_LENGTH) + "..." : text;
    return UNPRINTABLE.matcher(start).replaceAll("?");
  }
}
