package io.ringcall.roce.internal;

import io.ringcall.DeviceCallException;
import io.ringcall.DeviceCallException.Reason;
import io.ringcall.internal.Log;
import io.ringcall.internal.link.Dialer;
import io.ringcall.internal.link.Endpoint;
import io.ringcall.jni.internal.VerbsException;
import io.ringcall.jni.internal.VerbsException.Problem;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Puts RDMA's failures into words, and sorts them by whether waiting may help. */
final class RdmaFailures {
  static final int FLUSHED = 5;

  private RdmaFailures() {}

  /** Whether the failure lasts until somebody changes the machine or the options. */
  static boolean isLasting(Throwable cause) {
    return cause instanceof VerbsException verbs
        ? verbs.problem() != Problem.PORT_DOWN && verbs.problem() != Problem.CALL_FAILED
        : cause instanceof DeviceCallException;
  }

  /** What {@link Dialer#onFailed} takes. */
  static Throwable ofDial(String text, Throwable cause) {
    return isLasting(cause) ? unavailable(text, cause) : new IOException(text, cause);
  }

  static DeviceCallException cannotListen(Endpoint endpoint, Throwable cause) {
    String advice =
        endpoint.settings().scheme() != RoceTransport.CPU_ROCE ? NativeDial.FALLBACK_ADVICE : "";
    return unavailable(Log.describe(cause) + advice, cause);
  }

  static DeviceCallException unavailable(String text, @Nullable Throwable cause) {
    return DeviceCallException.of(Reason.UNAVAILABLE, 0, false, text, cause);
  }

  /** {@code status} is an {@code ibv_wc_status}. */
  static IOException ofCompletion(boolean send, int status) {
    String meaning =
        switch (status) {
          case 1, 2 ->
              send
                  ? "the device refused the request"
                  : "the frame is longer than the slot; slot-size must be the same at both ends";
          case 4 -> "a local protection error";
          case FLUSHED ->
              "the queue pair is in error, as when its link goes down or an iWARP peer has closed it";
          case 9 -> "the peer found the request invalid";
          case 10 -> "the peer denied access to its memory";
          case 11 -> "the peer could not complete it";
          case 12 ->
              "the peer acknowledged none of the retries; it is gone, or packets of this MTU do not reach it";
          case 13 -> "the peer has no receive posted";
          default -> "see ibv_wc_status";
        };
    return new IOException(
        "an RDMA %s failed with status %d: %s"
            .formatted(send ? "send" : "receive", status, meaning));
  }
}
