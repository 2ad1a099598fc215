package io.ringcall.internal.payload;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/** Strict UTF-8. The JDK's shortcuts replace what they cannot convert, which would lose data. */
final class Utf8 {
  private static final char REPLACEMENT = 0xFFFD;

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
  static void encode(String text, ByteBuffer buffer, int at) {
    for (int i = 0; i < text.length(); ) {
      int point = text.codePointAt(i);
      i += Character.charCount(point);
      int bytes = bytesOf(point);
      int shift = 6 * (bytes - 1);
      // The first byte of a longer sequence starts with as many ones as the sequence has bytes.
      buffer.put(at++, (byte) (bytes == 1 ? point : (0xFF00 >> bytes) | (point >> shift)));
      for (shift -= 6; shift >= 0; shift -= 6) {
        buffer.put(at++, (byte) (0x80 | ((point >> shift) & 0x3F)));
      }
    }
  }

  /** Writes a byte for each character, or gives up at the first that needs more. */
  static boolean encodeAscii(String text, ByteBuffer buffer, int at) {
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      if (c >= 0x80) {
        return false;
      }
      buffer.put(at + i, (byte) c);
    }
    return true;
  }

  static String decode(byte[] bytes, int length) {
    String text = new String(bytes, 0, length, StandardCharsets.UTF_8);
    if (text.indexOf(REPLACEMENT) >= 0
        && !Arrays.equals(Arrays.copyOf(bytes, length), text.getBytes(StandardCharsets.UTF_8))) {
      throw new PayloadException("a string of " + length + " bytes is not UTF-8");
    }
    return text;
  }

  private static int bytesOf(int point) {
    return point < 0x80 ? 1 : point < 0x800 ? 2 : point < 0x10000 ? 3 : 4;
  }
}
