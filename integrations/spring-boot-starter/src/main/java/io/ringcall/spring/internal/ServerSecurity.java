package io.ringcall.spring.internal;

import io.ringcall.DeviceCallException;
import io.ringcall.DeviceCallException.Reason;
import io.ringcall.internal.CallFailures;
import io.ringcall.internal.HandlerScope;
import io.ringcall.internal.wire.Refusal;
import io.ringcall.internal.wire.Status;
import io.ringcall.server.IncomingCall;
import io.ringcall.server.Server;
import io.ringcall.server.ServerInterceptor;
import io.ringcall.spring.TokenAuthenticator;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.security.authentication.AnonymousAuthenticationToken;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.authority.AuthorityUtils;
import org.springframework.security.core.context.ReactiveSecurityContextHolder;
import org.springframework.security.core.context.SecurityContext;
import org.springframework.security.core.context.SecurityContextHolder;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** What Spring Security adds to the server. */
record ServerSecurity(ObjectProvider<TokenAuthenticator> authenticator, boolean takesAnonymous) {
  void authenticate(Server.Builder server, Refusals refusals) {
    authenticator.ifAvailable(
        tokens -> server.interceptor(new Authenticating(tokens, takesAnonymous, refusals)));
  }

  /** Goes innermost, so that it also serves an interceptor of the user's that authenticates. */
  void shareWithThreads(Server.Builder server) {
    server.interceptor(new Sharing());
  }

  private record Authenticating(
      TokenAuthenticator tokens, boolean takesAnonymous, Refusals refusals)
      implements ServerInterceptor {
    private static final String NO_TOKEN =
        "the call has no bearer token; a Spring caller sends one with ringcall.devices.<name>.relay-token=true";

    @Override
    public <R> Flux<R> intercept(IncomingCall call, Flux<R> next) {
      Optional<String> token = BearerTokens.in(call.metadata().get(BearerTokens.KEY));
      if (token.isPresent()) {
        return Mono.<Authentication>defer(() -> tokens.authenticate(token.get()))
            .filter(Authentication::isAuthenticated)
            .onErrorMap(refusals::beforeHandler)
            .switchIfEmpty(
                Mono.error(
                    () -> DeviceCallException.unauthenticated("the bearer token is not valid")))
            .flatMapMany(user -> as(user, next));
      }
      if (!takesAnonymous) {
        return Flux.error(DeviceCallException.unauthenticated(NO_TOKEN));
      }
      var roles = AuthorityUtils.createAuthorityList("ROLE_ANONYMOUS");
      return as(new AnonymousAuthenticationToken("ringcall", "anonymousUser", roles), next)
          .onErrorMap(Authenticating::askingForToken);
    }

    private static <R> Flux<R> as(Authentication user, Flux<R> call) {
      return call.contextWrite(ReactiveSecurityContextHolder.withAuthentication(user));
    }

    // As over HTTP, a stranger who is denied is asked to authenticate.
    private static Throwable askingForToken(Throwable error) {
      Refusal refusal = CallFailures.refusalIn(error);
      if (refusal == null || CallFailures.reasonOf(refusal.status) != Reason.DENIED) {
        return error;
      }
      return Refusals.answer(
          Status.mayHaveRun(refusal.status) ? Status.LATE_UNAUTHENTICATED : Status.UNAUTHENTICATED,
          NO_TOKEN);
    }
  }

  /**
   * Has the reactive security context in {@code SecurityContextHolder} while a handler runs. A call
   * without one finds the holder empty, and leaves nothing in it.
   */
  private static final class Sharing implements ServerInterceptor {
    private static final HandlerScope NOBODY = scopeOf(null);

    @Override
    public <R> Flux<R> intercept(IncomingCall call, Flux<R> next) {
      return ReactiveSecurityContextHolder.getContext()
          .mapNotNull(SecurityContext::getAuthentication)
          .map(Sharing::scopeOf)
          .defaultIfEmpty(NOBODY)
          .flatMapMany(
              scope -> next.contextWrite(context -> context.put(HandlerScope.class, scope)));
    }

    private static HandlerScope scopeOf(@Nullable Authentication user) {
      return () -> {
        SecurityContext before = SecurityContextHolder.getContext();
        SecurityContext own = SecurityContextHolder.createEmptyContext();
        own.setAuthentication(user);
        SecurityContextHolder.setContext(own);
        // Even an empty context must not stay, since a handler may fill it for the next to find.
        return before.getAuthentication() == null
            ? SecurityContextHolder::clearContext
            : () -> SecurityContextHolder.setContext(before);
      };
    }
  }
}
