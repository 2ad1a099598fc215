package io.ringcall.internal.wire;

import java.nio.ByteBuffer;

/**
 * CUDA-Q's {@code device_call} frame. Little-endian, with no version.
 *
 * <pre>
 *  0  u32 magic         REQUEST_MAGIC        RESPONSE_MAGIC
 *  4  u32 code          function id          status, signed
 *  8  u32 payload length
 * 12  u32 request id                         copy of it
 * 16  u64 timestamp     opaque               copy of it
 * 24  payload
 * </pre>
 */
public final class PlainFrame {
  public static final int HEADER_LENGTH = 24;
  public static final int REQUEST_MAGIC = 0x43555152;
  public static final int RESPONSE_MAGIC = 0x43555153;

  /** The id of a reply that answers no request. Ringcall's callers never use it. */
  public static final int FILLER_ID = 0;

  private static final int CODE = 4;
  private static final int PAYLOAD_LENGTH = 8;
  private static final int ID = 12;
  private static final int TIMESTAMP = 16;

  private PlainFrame() {}

  public static void putHeader(
      ByteBuffer buffer, int at, int magic, int code, int payloadLength, int id, long timestamp) {
    buffer.putInt(at, magic);
    buffer.putInt(at + CODE, code);
    buffer.putInt(at + PAYLOAD_LENGTH, payloadLength);
    buffer.putInt(at + ID, id);
    buffer.putLong(at + TIMESTAMP, timestamp);
  }

  public static int magic(ByteBuffer buffer, int at) {
    return buffer.getInt(at);
  }

  public static int code(ByteBuffer buffer, int at) {
    return buffer.getInt(at + CODE);
  }

  public static long payloadLength(ByteBuffer buffer, int at) {
    return Integer.toUnsignedLong(buffer.getInt(at + PAYLOAD_LENGTH));
  }

  public static int id(ByteBuffer buffer, int at) {
    return buffer.getInt(at + ID);
  }

  public static long timestamp(ByteBuffer buffer, int at) {
    return buffer.getLong(at + TIMESTAMP);
  }
}
