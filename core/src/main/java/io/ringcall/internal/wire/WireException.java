package io.ringcall.internal.wire;

/** The peer broke the protocol. It costs that peer its connection, and nobody else anything. */
public final class WireException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public WireException(String message) {
    super(message, null, false, false);
  }
}
