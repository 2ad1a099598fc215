package io.ringcall;

import io.ringcall.internal.wire.Refusal;
import io.ringcall.internal.wire.Status;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The failure of a call: why it failed, and whether the service may have run it. */
public final class DeviceCallException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  /** Why a call failed. */
  public enum Reason {
    /** The deadline passed. */
    TIMEOUT,
    /** A limit on waiting calls, streams, blocking work or memory was reached. */
    OVERLOADED,
    /** The connection was lost, or cannot be made. */
    UNAVAILABLE,
    /** The service has no function of that name. */
    UNKNOWN_FUNCTION,
    /** The arguments could not be written or read, or the two ends' signatures differ. */
    BAD_ARGUMENTS,
    /** The arguments or the result exceed a size limit. */
    TOO_LARGE,
    /** The handler failed, on purpose if {@link #status()} is positive. */
    HANDLER_FAILED,
    /** One end could not prove who it is. */
    UNAUTHENTICATED,
    /** The caller is known, and may not do this. */
    DENIED,
    /** The peer sent something that this end cannot read, or the dialect cannot carry the call. */
    PROTOCOL,
    /** The device was closed. */
    CLOSED
  }

  private final Reason reason;
  private final int status;
  private final boolean mayHaveRun;
  private final String text;

  private DeviceCallException(
      Reason reason,
      int status,
      boolean mayHaveRun,
      String message,
      String text,
      @Nullable Throwable cause) {
    // The stack would be the event loop's, which says nothing about the call.
    super(Objects.requireNonNull(message, "message"), cause, true, false);
    this.reason = Objects.requireNonNull(reason, "reason");
    this.status = status;
    this.mayHaveRun = mayHaveRun;
    this.text = Objects.requireNonNull(text, "text");
  }

  /**
   * Fails a handler on purpose. The caller gets {@link Reason#HANDLER_FAILED} with this status and,
   * on the native dialect, this text. Any exception but this and the refusals below, the failure of
   * a nested call included, is logged by the service, and its text stays there.
   *
   * @throws IllegalArgumentException unless {@code status} is positive
   */
  public static DeviceCallException withStatus(int status, String text) {
    if (status <= 0) {
      throw new IllegalArgumentException(
          "a handler's status must be positive, as 0 is success and negative values are"
              + " Ringcall's own: status="
              + status);
    }
    return answer(Reason.HANDLER_FAILED, status, text);
  }

  /**
   * Refuses a call as {@link Reason#UNAUTHENTICATED}, from a server interceptor or a handler. The
   * caller is told that the call did not run, so refuse before doing any of its work.
   */
  public static DeviceCallException unauthenticated(String text) {
    return answer(Reason.UNAUTHENTICATED, Status.UNAUTHENTICATED, text);
  }

  /**
   * Refuses a call as {@link Reason#DENIED}, from a server interceptor or a handler. The caller is
   * told that the call did not run, so refuse before doing any of its work.
   */
  public static DeviceCallException denied(String text) {
    return answer(Reason.DENIED, Status.DENIED, text);
  }

  /**
   * Refuses a call as {@link Reason#OVERLOADED}, from a server interceptor or a handler. The caller
   * is told that the call did not run, so refuse before doing any of its work.
   */
  public static DeviceCallException overloaded(String text) {
    return answer(Reason.OVERLOADED, Status.OVERLOADED, text);
  }

  /**
   * Refuses a call as {@link Reason#BAD_ARGUMENTS}, from a server interceptor or a handler. The
   * caller is told that the call did not run, so refuse before doing any of its work.
   */
  public static DeviceCallException badArguments(String text) {
    return answer(Reason.BAD_ARGUMENTS, Status.BAD_ARGUMENTS, text);
  }

  /** Makes a local failure, with status 0. A mock can use it to fail as a device would. */
  public static DeviceCallException of(Reason reason, boolean mayHaveRun, String message) {
    return of(reason, 0, mayHaveRun, message, null);
  }

  /** Makes any failure as a caller sees it. A mock can use it to fail as a device would. */
  public static DeviceCallException of(
      Reason reason, int status, boolean mayHaveRun, String message, @Nullable Throwable cause) {
    return new DeviceCallException(reason, status, mayHaveRun, message, "", cause);
  }

  /** A copy that has this {@link #text}. A mock can use it to fail as a service would. */
  public DeviceCallException withText(String text) {
    return new DeviceCallException(
        reason, status, mayHaveRun, String.valueOf(getMessage()), text, getCause());
  }

  /** Why the call failed. */
  public Reason reason() {
    return reason;
  }

  /**
   * The status on the wire: positive if it is the handler's own, negative if it is Ringcall's, and
   * 0 if the failure is local.
   */
  public int status() {
    return status;
  }

  /**
   * What the service said, without the function, address and status that the message adds. Empty if
   * the failure is local, or came with no text, as on the plain dialect.
   */
  public String text() {
    return text;
  }

  /** False only if the handler certainly did not start, so that a retry is always safe. */
  public boolean mayHaveRun() {
    return mayHaveRun;
  }

  // The cause marks it as meant for the caller, which the failure of a nested call is not.
  private static DeviceCallException answer(Reason reason, int status, String text) {
    return new DeviceCallException(
        reason, status, Status.mayHaveRun(status), text, text, new Refusal(status, text));
  }
}
