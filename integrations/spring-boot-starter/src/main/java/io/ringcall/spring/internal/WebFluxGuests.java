package io.ringcall.spring.internal;

import io.ringcall.internal.caller.Guests;
import org.springframework.core.Ordered;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilter;
import org.springframework.web.server.WebFilterChain;
import reactor.core.publisher.Mono;

/** Lets the calls that are part of a WebFlux request run on the event loop that makes them. */
final class WebFluxGuests implements WebFilter, Ordered {
  @Override
  public Mono<Void> filter(ServerWebExchange exchange, WebFilterChain chain) {
    return chain.filter(exchange).contextWrite(Guests.WELCOME);
  }

  /** First, so that the calls of other filters are covered too. */
  @Override
  public int getOrder() {
    return HIGHEST_PRECEDENCE;
  }
}
