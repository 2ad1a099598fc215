package io.ringcall.spring.internal;

import io.ringcall.client.DeviceInterceptor;
import io.ringcall.client.OutgoingCall;
import io.ringcall.internal.HandlerContext;
import io.ringcall.server.IncomingCall;
import java.util.List;
import java.util.Optional;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.util.context.ContextView;

/** Sends the first token that a source has, or else that of the call being served. */
record TokenRelay(List<TokenSource> sources) implements DeviceInterceptor {
  @Override
  public <R> Flux<R> intercept(OutgoingCall call, Flux<R> next) {
    return Flux.fromIterable(sources)
        .concatMap(TokenSource::token)
        .next()
        .switchIfEmpty(Mono.deferContextual(context -> Mono.justOrEmpty(ofIncomingCall(context))))
        .doOnNext(token -> call.putMetadata(BearerTokens.KEY, BearerTokens.authorization(token)))
        .thenMany(next);
  }

  private static Optional<String> ofIncomingCall(ContextView context) {
    return context
        .<IncomingCall>getOrEmpty(IncomingCall.class)
        .or(() -> HandlerContext.ofThread().getOrEmpty(IncomingCall.class))
        .flatMap(served -> BearerTokens.in(served.metadata().get(BearerTokens.KEY)));
  }
}
