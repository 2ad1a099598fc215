package io.ringcall.internal.link;

import io.ringcall.DeviceCallException;
import io.ringcall.internal.CallFailures;
import io.ringcall.internal.wire.Body;
import io.ringcall.internal.wire.NativeFrame;
import io.ringcall.internal.wire.Status;
import java.io.IOException;
import java.nio.ByteBuffer;

/** Reads a {@link NativeFrame#REJECT} frame as the cause that {@link Dialer#onFailed} takes. */
public final class Rejection {
  private Rejection() {}

  /** A full or closing server is worth waiting for; any other refusal is definite. */
  public static Exception read(ByteBuffer buffer, int offset, int length) {
    int header = NativeFrame.HEADER_LENGTH;
    String message = "the service refused: " + Body.text(buffer, offset + header, length - header);
    int status = NativeFrame.code(buffer, offset);
    return status == Status.OVERLOADED || status == Status.UNAVAILABLE
        ? new IOException(message)
        : DeviceCallException.of(CallFailures.reasonOf(status), status, false, message, null);
  }
}
