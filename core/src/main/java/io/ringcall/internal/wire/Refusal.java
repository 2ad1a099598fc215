package io.ringcall.internal.wire;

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
}
