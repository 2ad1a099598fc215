package io.ringcall.internal.payload;

import org.jspecify.annotations.Nullable;

/** Bytes that cannot be decoded, or a value that cannot be encoded. */
public final class PayloadException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public PayloadException(String message) {
    this(message, null);
  }

  public PayloadException(String message, @Nullable Throwable cause) {
    // A peer can provoke these at will, and the message says where: no stack trace.
    super(message, cause, true, false);
  }

  static <T> T refuseNull(@Nullable T value) {
    if (value == null) {
      throw new PayloadException("null cannot travel; use Optional for a value that may be absent");
    }
    return value;
  }

  /** Adds a step to the path of the bad value, which so costs nothing until something fails. */
  PayloadException within(String place) {
    return new PayloadException(place + ": " + getMessage(), getCause());
  }
}
