package io.ringcall.examples.basics;

import reactor.core.publisher.Mono;

/** All that the caller and the service share. */
public interface Calculator {
  /** The status with which {@link #divide} refuses a divisor of zero. */
  int DIVISION_BY_ZERO = 1;

  Mono<Integer> addThem(int a, int b);

  Mono<Integer> divide(int dividend, int divisor);
}
