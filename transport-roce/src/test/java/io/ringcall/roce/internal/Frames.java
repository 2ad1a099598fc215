package io.ringcall.roce.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.ringcall.internal.link.LinkProbe;
import io.ringcall.internal.wire.NativeFrame;
import io.ringcall.internal.wire.PlainFrame;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Random;

/** Frames for tests that use links directly. */
final class Frames {
  private Frames() {}

  /** A frame of the scheme's dialect, whose every byte depends on the id. */
  static byte[] of(String scheme, int id, int length) {
    byte[] bytes = new byte[length];
    new Random(id).nextBytes(bytes);
    ByteBuffer frame = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    if (isNative(scheme)) {
      NativeFrame.putHeader(frame, 0, length, NativeFrame.REQUEST, id, 0, 0);
    } else {
      PlainFrame.putHeader(
          frame, 0, PlainFrame.REQUEST_MAGIC, 0, length - PlainFrame.HEADER_LENGTH, id, id);
    }
    return bytes;
  }

  /** That frame as a service sends it, with slots of more than 64 bytes. */
  static byte[] reply(String scheme, int id, int length) {
    return Arrays.copyOf(of(scheme, id, length), isNative(scheme) ? length : Math.max(length, 65));
  }

  static void assertEchoes(LinkProbe caller, String scheme, int id, int length)
      throws InterruptedException {
    caller.send(of(scheme, id, length));
    assertThat(caller.take()).isEqualTo(reply(scheme, id, length));
  }

  static boolean isNative(String scheme) {
    return !scheme.equals("cpu-roce");
  }

  static int plainId(byte[] frame) {
    return PlainFrame.id(ByteBuffer.wrap(frame).order(ByteOrder.LITTLE_ENDIAN), 0);
  }
}
