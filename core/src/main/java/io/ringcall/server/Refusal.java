package io.ringcall.server;

/** Ends a call with one of Ringcall's own statuses, and a text that the caller may read. */
final class Refusal extends RuntimeException {
  private static final long serialVersionUID = 1L;

  final int status;
  final String text;

  Refusal(int status, String text) {
    super(text, null, false, false);
    this.status = status;
    this.text = text;
  }
}
