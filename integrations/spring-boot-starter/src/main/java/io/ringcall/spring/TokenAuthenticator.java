package io.ringcall.spring;

import org.springframework.security.core.Authentication;
import org.springframework.security.core.AuthenticationException;
import reactor.core.publisher.Mono;

/**
 * The bean that tells the server who is calling. With it, each call needs a bearer token, and its
 * handler finds the result in both {@code SecurityContextHolder} and {@code
 * ReactiveSecurityContextHolder}.
 *
 * <pre>{@code
 * var jwts = new JwtReactiveAuthenticationManager(decoder);
 * TokenAuthenticator tokens = token -> jwts.authenticate(new BearerTokenAuthenticationToken(token));
 * }</pre>
 */
@FunctionalInterface
public interface TokenAuthenticator {
  /**
   * Runs on an event loop, and must not block.
   *
   * @param token what follows {@code Bearer} in the call's {@code authorization} metadata
   * @return empty, or an {@link AuthenticationException}, to refuse the call
   */
  Mono<? extends Authentication> authenticate(String token);
}
