package io.ringcall.internal.wire;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/** Reads and writes the bodies of control frames, which are off the hot path. */
public final class Body {
  private static final int MAX_STRING_LENGTH = 0xFFFF;

  private Body() {}

  public static ByteBuffer allocate(int length) {
    return wrap(new byte[length]);
  }

  public static ByteBuffer wrap(byte[] bytes) {
    return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
  }

  /** A private copy, which a peer that shares the original cannot change. */
  public static ByteBuffer copy(ByteBuffer buffer, int offset, int length) {
    return allocate(length).put(0, buffer, offset, length);
  }

  public static String text(ByteBuffer buffer, int offset, int length) {
    byte[] bytes = new byte[length];
    buffer.get(offset, bytes);
    return new String(bytes, StandardCharsets.UTF_8);
  }

  /** The first {@code maxLength} bytes of a text. */
  public static byte[] utf8(String text, int maxLength) {
    byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
    return bytes.length <= maxLength ? bytes : Arrays.copyOf(bytes, maxLength);
  }

  static int stringLength(String text) {
    return Short.BYTES + text.getBytes(StandardCharsets.UTF_8).length;
  }

  static void putString(ByteBuffer body, String text) {
    byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
    if (bytes.length > MAX_STRING_LENGTH) {
      throw new IllegalArgumentException(
          "a name or signature of %d bytes exceeds the limit of %d"
              .formatted(bytes.length, MAX_STRING_LENGTH));
    }
    body.putShort((short) bytes.length).put(bytes);
  }

  static String getString(ByteBuffer body) {
    require(body, Short.BYTES, "a string's length");
    int length = Short.toUnsignedInt(body.getShort());
    require(body, length, "a string");
    byte[] bytes = new byte[length];
    body.get(bytes);
    return new String(bytes, StandardCharsets.UTF_8);
  }

  static void require(ByteBuffer body, int length, String what) {
    if (body.remaining() < length) {
      throw new WireException(
          "%s needs %d bytes, and the frame has %d left".formatted(what, length, body.remaining()));
    }
  }
}
