package io.ringcall.testkit;

import io.ringcall.DeviceCallException;
import io.ringcall.DeviceCallException.Reason;
import io.ringcall.Dialect;
import io.ringcall.internal.wire.NativeFrame;
import io.ringcall.internal.wire.PlainFrame;
import io.ringcall.internal.wire.Status;
import java.nio.ByteBuffer;

/**
 * Lets a script answer with one of Ringcall's own statuses, which no handler can. It leaves the
 * server disguised as one of the highest positive ones, and the link takes the disguise off.
 */
final class ScriptedStatus {
  private static final int LOWEST_DISGUISED = Integer.MAX_VALUE - 255;

  private ScriptedStatus() {}

  static DeviceCallException own(int status, String text) {
    if (status >= LOWEST_DISGUISED) {
      throw new IllegalArgumentException(
          "a scripted status must be below " + LOWEST_DISGUISED + ": status=" + status);
    }
    return DeviceCallException.withStatus(status, text);
  }

  static DeviceCallException disguise(Reason reason) {
    int status =
        switch (reason) {
          case TIMEOUT -> Status.TIMEOUT;
          case OVERLOADED -> Status.OVERLOADED;
          case UNAVAILABLE -> Status.ABORTED;
          case UNKNOWN_FUNCTION -> Status.UNKNOWN_FUNCTION;
          case BAD_ARGUMENTS -> Status.BAD_ARGUMENTS;
          case TOO_LARGE -> Status.ARGUMENTS_TOO_LARGE;
          case HANDLER_FAILED -> Status.HANDLER_FAILED;
          case UNAUTHENTICATED -> Status.UNAUTHENTICATED;
          case DENIED -> Status.DENIED;
          case PROTOCOL -> Status.PROTOCOL;
          case CLOSED ->
              throw new IllegalArgumentException(
                  "no service answers CLOSED; close the device instead");
        };
    return DeviceCallException.withStatus(Integer.MAX_VALUE + status, Status.describe(status));
  }

  /** Changes a frame from the server in place, if it carries a status that a script disguised. */
  static void reveal(Dialect dialect, ByteBuffer frame) {
    if (dialect == Dialect.PLAIN) {
      int code = PlainFrame.code(frame, 0);
      if (code >= LOWEST_DISGUISED) {
        PlainFrame.putHeader(
            frame,
            0,
            PlainFrame.RESPONSE_MAGIC,
            code - Integer.MAX_VALUE,
            (int) PlainFrame.payloadLength(frame, 0),
            PlainFrame.id(frame, 0),
            PlainFrame.timestamp(frame, 0));
      }
    } else if (NativeFrame.type(frame, 0) == NativeFrame.REPLY) {
      int code = NativeFrame.code(frame, 0);
      if (code >= LOWEST_DISGUISED) {
        NativeFrame.putHeader(
            frame,
            0,
            frame.capacity(),
            NativeFrame.kind(NativeFrame.REPLY, NativeFrame.flags(frame, 0), 0),
            NativeFrame.id(frame, 0),
            code - Integer.MAX_VALUE,
            NativeFrame.extra(frame, 0));
      }
    }
  }
}
