package io.ringcall;

/** Whether a TLS server asks its callers for a certificate. */
public enum ClientAuth {
  /** It does not ask. */
  NONE,
  /** It takes callers with no certificate, and verifies those that show one. */
  OPTIONAL,
  /** It takes only callers with a certificate that it trusts. */
  REQUIRED
}
