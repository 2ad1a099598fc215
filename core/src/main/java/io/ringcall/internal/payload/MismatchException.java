package io.ringcall.internal.payload;

/** A caller's version of a function cannot be matched with the service's. */
public final class MismatchException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  MismatchException(String why) {
    super(why, null, false, false);
  }

  MismatchException within(String place) {
    return new MismatchException(place + ": " + getMessage());
  }
}
