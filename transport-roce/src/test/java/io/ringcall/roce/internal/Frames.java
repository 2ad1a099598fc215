package io.ringcall.roce.internal;

import io.ringcall.internal.wire.NativeFrame;
import io.ringcall.internal.wire.PlainFrame;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Random;

/** Frames for tests that use links directly. */
final class Frames {
  private Frames() {}

  /** A frame of the scheme's dialect, whose every byte depends on the id. */
  static byte[] of(String scheme, int id, int length) {
    byte[] bytes = new byte[length];
    new Random(id).nextBytes(bytes);
    ByteBuffer frame = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    if (scheme.equals("roce")) {
      NativeFrame.putHeader(frame, 0, length, NativeFrame.REQUEST, id, 0, 0);
    } else {
      PlainFrame.putHeader(
          frame, 0, PlainFrame.REQUEST_MAGIC, 0, length - PlainFrame.HEADER_LENGTH, id, id);
    }
    return bytes;
  }

  static int plainId(byte[] frame) {
    return PlainFrame.id(ByteBuffer.wrap(frame).order(ByteOrder.LITTLE_ENDIAN), 0);
  }
}
