package io.ringcall.internal.types;

/** A constructor did not put its arguments where they were expected. The text holds no value. */
public final class UnclearConstructorException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  UnclearConstructorException(String message) {
    super(message, null, false, false);
  }
}
