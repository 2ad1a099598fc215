package io.ringcall.spring.internal;

import org.springframework.core.Ordered;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.context.ReactiveSecurityContextHolder;
import org.springframework.security.core.context.SecurityContext;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.security.oauth2.core.OAuth2Token;
import reactor.core.publisher.Mono;

/**
 * The OAuth 2 token with which Spring Security authenticated the current user, reactively or on
 * this thread. Credentials of any other type may be a password, and are never relayed.
 */
final class SecurityTokens implements TokenSource, Ordered {
  @Override
  public Mono<String> token() {
    return ReactiveSecurityContextHolder.getContext()
        .switchIfEmpty(Mono.fromSupplier(SecurityContextHolder::getContext))
        .mapNotNull(SecurityContext::getAuthentication)
        .mapNotNull(Authentication::getCredentials)
        .ofType(OAuth2Token.class)
        .map(OAuth2Token::getTokenValue);
  }

  @Override
  public int getOrder() {
    return HIGHEST_PRECEDENCE;
  }
}
