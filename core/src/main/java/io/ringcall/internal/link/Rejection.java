package io.ringcall.internal.link;

import io.ringcall.DeviceCallException;
import io.ringcall.internal.wire.NativeFrame;
import io.ringcall.internal.wire.Status;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;

/** Reads a {@link NativeFrame#REJECT} frame as the cause that {@link Dialer#onFailed} takes. */
public final class Rejection {
  private Rejection() {}

  /** A full or closing server is worth waiting for; any other refusal is definite. */
  public static Exception read(ByteBuffer buffer, int offset, int length) {
    byte[] text = new byte[length - NativeFrame.HEADER_LENGTH];
    buffer.get(offset + NativeFrame.HEADER_LENGTH, text);
    String message = "the service refused: " + new String(text, StandardCharsets.UTF_8);
    int status = NativeFrame.code(buffer, offset);
    return status == Status.OVERLOADED || status == Status.UNAVAILABLE
        ? new IOException(message)
        : DeviceCallException.of(Status.reason(status), status, false, message, null);
  }
}
