package io.ringcall.cli;

/** A failed call or check, for which the command exits with status 1. */
final class CommandFailure extends RuntimeException {
  private static final long serialVersionUID = 1L;

  CommandFailure(String message) {
    super(message);
  }
}
