package io.ringcall.internal.config;

import java.math.BigDecimal;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.format.DateTimeParseException;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads and writes the values of options. A parser's exception says what would be valid. */
public final class Values {
  /** Keeps every sum of a clock reading and a few durations far from overflow. */
  public static final Duration MAX_DURATION = Duration.ofDays(30);

  private static final Pattern INTEGER = Pattern.compile("\\d{1,18}|0[xX]\\p{XDigit}{1,15}");
  private static final Pattern QUANTITY = Pattern.compile("(\\d{1,18}(?:\\.\\d{1,9})?) ?([a-zµ]*)");
  private static final String OCTET = "(?:25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)";
  private static final Pattern IP =
      Pattern.compile(OCTET + "(?:\\." + OCTET + "){3}|\\p{XDigit}*:[\\p{XDigit}:.]+");
  private static final Map<String, Long> NANOS_BY_UNIT =
      Map.of(
          "ns", 1L,
          "us", 1_000L,
          "µs", 1_000L,
          "ms", 1_000_000L,
          "s", 1_000_000_000L,
          "m", 60_000_000_000L,
          "h", 3_600_000_000_000L,
          "d", 86_400_000_000_000L);
  // KB and MB are powers of two, as they are in Spring's properties.
  private static final Map<String, Long> BYTES_BY_UNIT =
      Map.of(
          "", 1L, "b", 1L, "kib", 1L << 10, "kb", 1L << 10, "mib", 1L << 20, "mb", 1L << 20, "gib",
          1L << 30, "gb", 1L << 30);

  private Values() {}

  public static int integer(String text, int min, int max) {
    if (INTEGER.matcher(text).matches()) {
      boolean hex = text.length() > 2 && Character.toLowerCase(text.charAt(1)) == 'x';
      long value = hex ? Long.parseLong(text.substring(2), 16) : Long.parseLong(text);
      if (value >= min && value <= max) {
        return (int) value;
      }
    }
    throw new IllegalArgumentException("a whole number from " + min + " to " + max);
  }

  public static long size(String text, long min, long max) {
    long bytes = quantity(text, BYTES_BY_UNIT);
    if (bytes < min || bytes > max) {
      throw new IllegalArgumentException(
          "a size from " + min + " to " + max + " bytes, such as 2048, 64KiB or 4MiB");
    }
    return bytes;
  }

  public static Duration duration(String text, Duration min) {
    Duration value;
    try {
      value =
          text.startsWith("P")
              ? Duration.parse(text)
              : Duration.ofNanos(text.equals("0") ? 0 : quantity(text, NANOS_BY_UNIT));
    } catch (DateTimeParseException | ArithmeticException e) {
      value = Duration.ofNanos(-1);
    }
    if (value.compareTo(min) < 0 || value.compareTo(MAX_DURATION) > 0) {
      throw new IllegalArgumentException(
          "a duration with its unit, from %s to %dd, such as 250ms or 5s"
              .formatted(format(min.toNanos()), MAX_DURATION.toDays()));
    }
    return value;
  }

  public static String oneOf(String text, String... choices) {
    String wanted = text.toLowerCase(Locale.ROOT);
    if (!List.of(choices).contains(wanted)) {
      throw new IllegalArgumentException("one of " + String.join(", ", choices));
    }
    return wanted;
  }

  public static <E extends Enum<E>> E constant(String text, Class<E> type) {
    String[] names =
        Arrays.stream(type.getEnumConstants())
            .map(constant -> constant.name().toLowerCase(Locale.ROOT))
            .toArray(String[]::new);
    return Enum.valueOf(type, oneOf(text, names).toUpperCase(Locale.ROOT));
  }

  public static boolean bool(String text) {
    return oneOf(text, "true", "false").equals("true");
  }

  public static String text(String text) {
    if (text.isEmpty() || text.chars().anyMatch(Character::isISOControl)) {
      throw new IllegalArgumentException("some text on one line");
    }
    return text;
  }

  public static Path path(String text) {
    return Path.of(text(text));
  }

  /** Reads a numeric address, and never asks DNS. */
  public static InetAddress ip(String text) {
    String expected = "a numeric IP address";
    if (!IP.matcher(text).matches()) {
      throw new IllegalArgumentException(expected);
    }
    try {
      return InetAddress.getByName(text.contains(":") ? "[" + text + "]" : text);
    } catch (UnknownHostException e) {
      throw new IllegalArgumentException(expected, e);
    }
  }

  /** Whether a host is written as a number, so that looking it up cannot block. */
  public static boolean isNumericHost(String host) {
    return IP.matcher(host).matches();
  }

  /** Writes a duration as an option would take it, rounded down to a millisecond above one. */
  public static String format(long nanos) {
    if (nanos < 1_000_000) {
      return nanos % 1_000 == 0 ? nanos / 1_000 + "us" : nanos + "ns";
    }
    long millis = nanos / 1_000_000;
    return millis % 1_000 == 0 ? millis / 1_000 + "s" : millis + "ms";
  }

  /** Returns -1 for anything but a number and one of the units. */
  private static long quantity(String text, Map<String, Long> units) {
    Matcher parts = QUANTITY.matcher(text.toLowerCase(Locale.ROOT));
    Long unit = parts.matches() ? units.get(parts.group(2)) : null;
    if (unit == null) {
      return -1;
    }
    try {
      return new BigDecimal(parts.group(1)).multiply(BigDecimal.valueOf(unit)).longValueExact();
    } catch (ArithmeticException fractionOrOverflow) {
      return -1;
    }
  }
}
