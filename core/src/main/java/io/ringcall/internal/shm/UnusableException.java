package io.ringcall.internal.shm;

import java.io.IOException;

/** A folder, name or peer cannot be used, and trying again will not help. */
final class UnusableException extends IOException {
  private static final long serialVersionUID = 1L;

  UnusableException(String message) {
    super(message);
  }
}
