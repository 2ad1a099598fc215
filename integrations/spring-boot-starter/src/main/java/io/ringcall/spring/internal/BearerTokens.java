package io.ringcall.spring.internal;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** How a token is written, in HTTP's header and in a call's metadata alike. */
final class BearerTokens {
  static final String KEY = "authorization";

  private static final String SCHEME = "Bearer ";

  private BearerTokens() {}

  static String authorization(String token) {
    return SCHEME + token;
  }

  /** Empty for any other scheme, whose credentials may be a password. */
  static Optional<String> in(@Nullable String authorization) {
    return Optional.ofNullable(authorization)
        .filter(value -> value.regionMatches(true, 0, SCHEME, 0, SCHEME.length()))
        .map(value -> value.substring(SCHEME.length()).strip())
        .filter(token -> !token.isEmpty());
  }
}
