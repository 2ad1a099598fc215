package io.ringcall.internal.wire;

import io.ringcall.DeviceCallException;
import org.jspecify.annotations.Nullable;

/** Ends a call with a status, and a text that the caller may read. */
public final class Refusal extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public final int status;
  public final String text;

  public Refusal(int status, String text) {
    super(text, null, false, false);
    this.status = status;
    this.text = text;
  }

  /** What a handler or an interceptor meant for its caller, or null for any other failure. */
  public static @Nullable Refusal in(Throwable error) {
    Throwable meant = error instanceof DeviceCallException ? error.getCause() : error;
    return meant instanceof Refusal refusal ? refusal : null;
  }
}
