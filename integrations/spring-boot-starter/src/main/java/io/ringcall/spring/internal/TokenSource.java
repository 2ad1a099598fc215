package io.ringcall.spring.internal;

import reactor.core.publisher.Mono;

/** A place where the token of the user on whose behalf a call is made may be found. */
@FunctionalInterface
interface TokenSource {
  /** Subscribed to with the call's context, on the thread that subscribes to the call. */
  Mono<String> token();
}
