package io.ringcall.spring;

import static io.ringcall.spring.Contexts.assertFails;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.ringcall.Blocking;
import io.ringcall.DeviceCallException.Reason;
import io.ringcall.contract.Logged;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.annotation.Bean;
import org.springframework.security.access.AccessDeniedException;
import org.springframework.security.access.prepost.PostAuthorize;
import org.springframework.security.access.prepost.PreAuthorize;
import org.springframework.security.authentication.AuthenticationServiceException;
import org.springframework.security.authentication.BadCredentialsException;
import org.springframework.security.authentication.TestingAuthenticationToken;
import org.springframework.security.config.annotation.method.configuration.EnableMethodSecurity;
import org.springframework.security.config.annotation.method.configuration.EnableReactiveMethodSecurity;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.context.ReactiveSecurityContextHolder;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.security.oauth2.core.OAuth2Token;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

class SecurityTest {
  public interface Vault {
    Mono<String> reactiveUser();

    Mono<String> blockingUser();

    Mono<String> nestedUser();

    Mono<String> wipe();

    Flux<String> secrets();

    Mono<String> deniedAfterwards();

    Mono<String> deniedWithin();
  }

  @RingcallService
  static class Guarded implements Vault {
    static final List<String> ENTERED = new CopyOnWriteArrayList<>();

    @RingcallClient("self")
    Vault self;

    @Override
    public Mono<String> reactiveUser() {
      return ReactiveSecurityContextHolder.getContext().map(it -> it.getAuthentication().getName());
    }

    @Override
    @Blocking
    @PreAuthorize("hasRole('USER')")
    public Mono<String> blockingUser() {
      return Mono.fromCallable(
          () -> SecurityContextHolder.getContext().getAuthentication().getName());
    }

    @Override
    @Blocking
    public Mono<String> nestedUser() {
      return self.blockingUser().map(name -> name + ", twice");
    }

    @Override
    @PreAuthorize("hasRole('ADMIN')")
    public Mono<String> wipe() {
      ENTERED.add("wipe");
      return Mono.just("wiped");
    }

    @Override
    @PreAuthorize("hasRole('ADMIN')")
    public Flux<String> secrets() {
      ENTERED.add("secrets");
      return Flux.just("secret");
    }

    @Override
    @PostAuthorize("hasRole('ADMIN')")
    public Mono<String> deniedAfterwards() {
      return Mono.just("done");
    }

    @Override
    public Mono<String> deniedWithin() {
      return Mono.error(new AccessDeniedException("account 7 is Bob's"));
    }
  }

  record User(@RingcallClient("self") Vault vault) {}

  static class Tokens {
    /** Answers on another thread, as one that asks an identity provider does. */
    @Bean
    TokenAuthenticator tokens() {
      return token ->
          Mono.<Authentication>fromCallable(
                  () ->
                      switch (token) {
                        case "forged" -> throw new BadCredentialsException("bad signature");
                        case "unlucky" -> throw new AuthenticationServiceException("provider down");
                        case "unknown" -> null;
                        default -> new TestingAuthenticationToken(token, "", "ROLE_USER");
                      })
              .subscribeOn(Schedulers.parallel());
    }
  }

  @EnableReactiveMethodSecurity
  static class Reactive {}

  @EnableMethodSecurity(proxyTargetClass = true)
  static class OnThreads {}

  @AutoClose final Logged logs = new Logged();

  private final ApplicationContextRunner runner =
      Contexts.callingItself()
          .withPropertyValues("ringcall.devices.self.relay-token=true")
          .withUserConfiguration(Tokens.class, Guarded.class, User.class);

  @ParameterizedTest
  @ValueSource(classes = {Reactive.class, OnThreads.class})
  void handlersSeeTheCallerAndOnlyACallThatWasNeverEnteredDidNotRun(Class<?> methodSecurity) {
    runner
        .withUserConfiguration(methodSecurity)
        .run(
            context -> {
              Vault vault = context.getBean(User.class).vault();
              assertThat(as("ann", vault.reactiveUser()).block()).isEqualTo("ann");
              assertThat(as("bob", vault.blockingUser()).block()).isEqualTo("bob");
              assertThat(as("cy", vault.nestedUser()).block()).isEqualTo("cy, twice");

              assertFails(as("ann", vault.wipe()), Reason.DENIED, false);
              assertFails(as("ann", vault.secrets().next()), Reason.DENIED, false);
              assertThat(Guarded.ENTERED).isEmpty();
              assertFails(as("ann", vault.deniedAfterwards()), Reason.DENIED, true);
              assertFails(as("ann", vault.deniedWithin()), Reason.DENIED, true)
                  .hasMessageNotContaining("Bob");
              assertThat(logs.containing("failed")).isEmpty();

              assertThatThrownBy(
                      () ->
                          as("ann", Mono.defer(context.getBean(Vault.class)::deniedWithin)).block())
                  .isInstanceOf(AccessDeniedException.class);
            });
  }

  @Test
  void aCallWithoutAGoodTokenIsRefused() {
    runner.run(
        context -> {
          Mono<String> call = context.getBean(User.class).vault().reactiveUser();
          assertFails(call, Reason.UNAUTHENTICATED, false).hasMessageContaining("relay-token");
          assertFails(as("forged", call), Reason.UNAUTHENTICATED, false);
          assertFails(as("unknown", call), Reason.UNAUTHENTICATED, false);
          var withPassword = new TestingAuthenticationToken("ann", "password", "ROLE_USER");
          assertFails(
              call.contextWrite(ReactiveSecurityContextHolder.withAuthentication(withPassword)),
              Reason.UNAUTHENTICATED,
              false);
          assertThat(logs.containing("failed")).isEmpty();

          assertFails(as("unlucky", call), Reason.HANDLER_FAILED, true);
          logs.await("provider down");
        });
  }

  @Test
  void anAnonymousCallerMayBeLetInAndIsAskedForATokenWhereItIsDenied() {
    runner
        .withUserConfiguration(Reactive.class)
        .withPropertyValues("ringcall.server.anonymous=true")
        .run(
            context -> {
              Vault vault = context.getBean(User.class).vault();
              assertThat(vault.reactiveUser().block()).isEqualTo("anonymousUser");
              assertFails(vault.wipe(), Reason.UNAUTHENTICATED, false);
              assertFails(vault.deniedWithin(), Reason.UNAUTHENTICATED, true);
              assertFails(as("forged", vault.reactiveUser()), Reason.UNAUTHENTICATED, false);
            });
  }

  public interface Desk {
    /** Signs a user in on its thread, and tells whether somebody already was. */
    Mono<Boolean> signIn();
  }

  @RingcallService
  static class Careless implements Desk {
    @Override
    @Blocking
    public Mono<Boolean> signIn() {
      boolean taken = SecurityContextHolder.getContext().getAuthentication() != null;
      SecurityContextHolder.getContext().setAuthentication(bearing("ann"));
      return Mono.just(taken);
    }
  }

  record Visitor(@RingcallClient("self") Desk desk) {}

  @Test
  void anUnauthenticatedCallLeavesNoUserOnItsThreadForTheNext() {
    Contexts.callingItself()
        .withPropertyValues("ringcall.server.blocking-threads=1")
        .withUserConfiguration(Careless.class, Visitor.class)
        .run(
            context ->
                assertThat(context.getBean(Visitor.class).desk().signIn().repeat(1).toIterable())
                    .containsExactly(false, false));
  }

  @Test
  void aThreadsTokenIsRelayedOnlyWhereThePropertySaysSo() {
    SecurityContextHolder.getContext().setAuthentication(bearing("ann"));
    try {
      runner
          .run(
              context ->
                  assertThat(context.getBean(User.class).vault().reactiveUser().block())
                      .isEqualTo("ann"))
          .withPropertyValues("ringcall.devices.self.relay-token=false")
          .run(
              context ->
                  assertFails(
                      context.getBean(User.class).vault().reactiveUser(),
                      Reason.UNAUTHENTICATED,
                      false));
    } finally {
      SecurityContextHolder.clearContext();
    }
  }

  private static <T> Mono<T> as(String token, Mono<T> call) {
    return call.contextWrite(ReactiveSecurityContextHolder.withAuthentication(bearing(token)));
  }

  private static Authentication bearing(String token) {
    OAuth2Token credentials = () -> token;
    return new TestingAuthenticationToken("at the gateway", credentials, "ROLE_USER");
  }
}
