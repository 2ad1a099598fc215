package io.ringcall.testkit;

import io.ringcall.Blocking;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

interface Calculator {
  Mono<Integer> addThem(int a, int b);

  @Blocking
  Mono<Void> reset();

  Flux<Long> count(String label);
}
