package io.ringcall.tcp.internal;

import io.ringcall.ClientAuth;
import io.ringcall.internal.config.Option;
import io.ringcall.internal.config.Values;
import java.nio.file.Path;
import java.util.List;

/** The options of a scheme whose connections may use TLS. */
public final class TlsOptions {
  static final Option<Path> CERT = new Option<>("tls-cert", null, Values::path);
  static final Option<Path> KEY = new Option<>("tls-key", null, Values::path);
  static final Option<Path> TRUST = new Option<>("tls-trust", null, Values::path);
  static final Option<String> PASSWORD = new Option<>("tls-password", null, text -> text);
  static final Option<String> TRUST_PASSWORD =
      new Option<>("tls-trust-password", null, text -> text);
  static final Option<String> NAME = new Option<>("tls-name", null, Values::text);
  static final Option<Boolean> VERIFY_NAME = new Option<>("tls-verify-name", "true", Values::bool);
  static final Option<ClientAuth> CLIENT_AUTH =
      new Option<>("tls-client-auth", "none", text -> Values.constant(text, ClientAuth.class));

  public static final List<Option<?>> ALL =
      List.of(CERT, KEY, TRUST, PASSWORD, TRUST_PASSWORD, NAME, VERIFY_NAME, CLIENT_AUTH);

  private TlsOptions() {}
}
