package io.ringcall.spring.internal;

import org.springframework.core.Ordered;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilter;
import org.springframework.web.server.WebFilterChain;
import reactor.core.publisher.Mono;

/** The token in the header of the WebFlux request that is being served. */
final class WebFluxTokens implements WebFilter, TokenSource, Ordered {
  @Override
  public Mono<Void> filter(ServerWebExchange exchange, WebFilterChain chain) {
    Mono<Void> rest = chain.filter(exchange);
    return BearerTokens.in(exchange.getRequest().getHeaders().getFirst(BearerTokens.KEY))
        .map(token -> rest.contextWrite(context -> context.put(WebFluxTokens.class, token)))
        .orElse(rest);
  }

  @Override
  public Mono<String> token() {
    return Mono.deferContextual(
        context -> Mono.justOrEmpty(context.getOrEmpty(WebFluxTokens.class)));
  }

  @Override
  public int getOrder() {
    return 0;
  }
}
