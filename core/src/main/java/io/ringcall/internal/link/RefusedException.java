package io.ringcall.internal.link;

import io.ringcall.internal.wire.Status;

/** A server will not take a caller. */
public final class RefusedException extends Exception {
  private static final long serialVersionUID = 1L;

  private final int status;

  public RefusedException(int status, String message) {
    super(message, null, false, false);
    this.status = status;
  }

  /** {@link Status#DENIED}, {@link Status#OVERLOADED} or {@link Status#UNAVAILABLE}. */
  public int status() {
    return status;
  }
}
