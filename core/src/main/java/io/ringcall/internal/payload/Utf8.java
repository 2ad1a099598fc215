package io.ringcall.internal.payload;

import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/** Strict UTF-8. The JDK's shortcuts replace what they cannot convert, which would lose data. */
final class Utf8 {
  private static final char REPLACEMENT = 0xFFFD;
  private static final long HIGH_BITS = 0x8080_8080_8080_8080L;

  /** Beyond this, the JDK's decoder repays the cost of calling it. */
  private static final int MAX_SHORT_LENGTH = 64;

  /** Up to this, a loop is quicker than a copy whose bytes are read back at once. */
  private static final int MAX_CHARS_ONE_BY_ONE = 24;

  private Utf8() {}

  static long length(String text) {
    long bytes = 0;
    for (int i = 0; i < text.length(); ) {
      int point = text.codePointAt(i);
      if (point >= Character.MIN_SURROGATE && point <= Character.MAX_SURROGATE) {
        throw new PayloadException("the string has half a surrogate pair at index " + i);
      }
      bytes += bytesOf(point);
      i += Character.charCount(point);
    }
    return bytes;
  }

  /** Writes the {@link #length} bytes of {@code text}, without allocating. */
  static void encode(String text, byte[] array, int at) {
    for (int i = 0; i < text.length(); ) {
      int point = text.codePointAt(i);
      i += Character.charCount(point);
      int bytes = bytesOf(point);
      int shift = 6 * (bytes - 1);
      // The first byte of a longer sequence starts with as many ones as the sequence has bytes.
      array[at++] = (byte) (bytes == 1 ? point : (0xFF00 >> bytes) | (point >> shift));
      for (shift -= 6; shift >= 0; shift -= 6) {
        array[at++] = (byte) (0x80 | ((point >> shift) & 0x3F));
      }
    }
  }

  /** Writes a byte for each character after its count, and returns whether that was right. */
  @SuppressWarnings("deprecation") // It copies the low byte of each character, as is meant here.
  static boolean encodeAscii(String text, int chars, byte[] array, int at) {
    if (chars <= MAX_CHARS_ONE_BY_ONE) {
      int bits = 0;
      for (int i = 0; i < chars; i++) {
        char each = text.charAt(i);
        bits |= each;
        array[at + i] = (byte) each;
      }
      return bits < 0x80;
    }
    if (!isLatin1(text, chars)) {
      return false;
    }
    text.getBytes(0, chars, array, at);
    return isAscii(array, at, chars);
  }

  // The JIT drops this loop for a string that is stored as bytes, as all that pass it are.
  private static boolean isLatin1(String text, int chars) {
    for (int i = 0; i < chars; i++) {
      if (text.charAt(i) > 0xFF) {
        return false;
      }
    }
    return true;
  }

  /** The text must follow its count in {@code array}. */
  @SuppressWarnings("deprecation") // The constructor is right for ASCII, and only copies.
  static String decode(byte[] array, int at, int length) {
    return length <= MAX_SHORT_LENGTH && isAscii(array, at, length)
        ? new String(array, 0, at, length)
        : decodeAny(array, at, length);
  }

  // It reads whole words, so that of a short text reaches back into the zeros of the count.
  private static boolean isAscii(byte[] array, int at, int length) {
    int last = at + length - Long.BYTES;
    long bits = LittleEndian.getLong(array, last);
    if (last > at) {
      bits |= LittleEndian.getLong(array, at);
      for (int i = at + Long.BYTES; i < last; i += Long.BYTES) {
        bits |= LittleEndian.getLong(array, i);
      }
    }
    return (bits & HIGH_BITS) == 0;
  }

  private static String decodeAny(byte[] array, int at, int length) {
    String text = new String(array, at, length, StandardCharsets.UTF_8);
    if (text.indexOf(REPLACEMENT) >= 0
        && !Arrays.equals(
            Arrays.copyOfRange(array, at, at + length), text.getBytes(StandardCharsets.UTF_8))) {
      throw new PayloadException("a string of " + length + " bytes is not UTF-8");
    }
    return text;
  }

  private static int bytesOf(int point) {
    return point < 0x80 ? 1 : point < 0x800 ? 2 : point < 0x10000 ? 3 : 4;
  }
}
