package io.ringcall.tcp.internal;

import io.ringcall.internal.wire.NativeFrame;
import io.ringcall.internal.wire.PlainFrame;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Random;

/** Frames whose contents follow from their id. */
final class Frames {
  private Frames() {}

  static byte[] ofNative(int id, int length) {
    ByteBuffer frame = noise(id, length);
    NativeFrame.putHeader(frame, 0, length, NativeFrame.REQUEST, id, 0, 0);
    return copy(frame, 0, length);
  }

  static byte[] ofPlain(int id, int length) {
    ByteBuffer frame = noise(id, length);
    PlainFrame.putHeader(
        frame, 0, PlainFrame.REQUEST_MAGIC, 0, length - PlainFrame.HEADER_LENGTH, id, 0);
    return copy(frame, 0, length);
  }

  static byte[] join(byte[]... parts) {
    ByteArrayOutputStream all = new ByteArrayOutputStream();
    for (byte[] part : parts) {
      all.writeBytes(part);
    }
    return all.toByteArray();
  }

  static ByteBuffer view(byte[] bytes) {
    return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
  }

  static byte[] copy(ByteBuffer buffer, int offset, int length) {
    byte[] bytes = new byte[length];
    buffer.get(offset, bytes);
    return bytes;
  }

  private static ByteBuffer noise(int seed, int length) {
    byte[] bytes = new byte[length];
    new Random(seed).nextBytes(bytes);
    return view(bytes);
  }
}
