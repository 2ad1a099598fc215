package io.ringcall.internal;

import io.ringcall.DeviceCallException;
import io.ringcall.DeviceCallException.Reason;
import io.ringcall.internal.wire.Refusal;
import io.ringcall.internal.wire.Status;
import org.jspecify.annotations.Nullable;

/** Translates between the wire's statuses and the exceptions that users see. */
public final class CallFailures {
  private CallFailures() {}

  /** What a caller reports for a failed status. One from a later version is a protocol error. */
  public static Reason reasonOf(int status) {
    return switch (status) {
      case Status.UNKNOWN_FUNCTION -> Reason.UNKNOWN_FUNCTION;
      case Status.BAD_ARGUMENTS, Status.BAD_ITEMS, Status.LATE_BAD_ARGUMENTS ->
          Reason.BAD_ARGUMENTS;
      case Status.HANDLER_FAILED, Status.DECLARED_ERROR -> Reason.HANDLER_FAILED;
      case Status.TIMEOUT, Status.EXPIRED -> Reason.TIMEOUT;
      case Status.OVERLOADED, Status.RESULT_DROPPED -> Reason.OVERLOADED;
      case Status.UNAVAILABLE, Status.CANCELLED, Status.ABORTED, Status.LOST -> Reason.UNAVAILABLE;
      case Status.ARGUMENTS_TOO_LARGE, Status.RESULT_TOO_LARGE -> Reason.TOO_LARGE;
      case Status.UNAUTHENTICATED, Status.LATE_UNAUTHENTICATED -> Reason.UNAUTHENTICATED;
      case Status.DENIED, Status.LATE_DENIED -> Reason.DENIED;
      default -> status > 0 ? Reason.HANDLER_FAILED : Reason.PROTOCOL;
    };
  }

  /** What a handler or an interceptor meant for its caller, or null for any other failure. */
  public static @Nullable Refusal refusalIn(Throwable error) {
    Throwable meant = error instanceof DeviceCallException ? error.getCause() : error;
    return meant instanceof Refusal refusal ? refusal : null;
  }
}
