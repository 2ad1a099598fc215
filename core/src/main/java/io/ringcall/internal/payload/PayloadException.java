package io.ringcall.internal.payload;

import org.jspecify.annotations.Nullable;

/** Bytes that cannot be decoded, or a value that cannot be encoded. */
public final class PayloadException extends RuntimeException {
  private static final long serialVersionUID = 1L;
  private static final int MAX_PATH_LENGTH = 1_000;
  private static final String ELISION = "...: ";

  /** The length of the message without its path, which is cut short in a recursive type. */
  private final int innerLength;

  public PayloadException(String message) {
    this(message, null);
  }

  public PayloadException(String message, @Nullable Throwable cause) {
    this(message, cause, message.length());
  }

  private PayloadException(String message, @Nullable Throwable cause, int innerLength) {
    // A peer can provoke these at will, and the message says where: no stack trace.
    super(message, cause, true, false);
    this.innerLength = innerLength;
  }

  /** Adds a step to the path of the bad value, which so costs nothing until something fails. */
  PayloadException within(String place) {
    String message = String.valueOf(getMessage());
    boolean tooLong = message.length() - innerLength > MAX_PATH_LENGTH;
    String rest = tooLong ? ELISION + message.substring(message.length() - innerLength) : message;
    return new PayloadException(place + ": " + rest, getCause(), innerLength);
  }
}
