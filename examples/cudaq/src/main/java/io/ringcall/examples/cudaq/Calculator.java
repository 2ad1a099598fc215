package io.ringcall.examples.cudaq;

import io.ringcall.FireAndForget;
import io.ringcall.server.Service;
import java.util.concurrent.atomic.AtomicLong;
import reactor.core.publisher.Mono;

/** The functions of CUDA-Q's test daemon. */
public interface Calculator {
  Mono<Integer> addThem(int a, int b);

  @FireAndForget
  Mono<Void> noop();

  @FireAndForget
  Mono<Void> accumulate(long value);

  Mono<Long> sum();

  /** A calculator in Java, with a total of its own. */
  static Service newService() {
    AtomicLong total = new AtomicLong();
    return Service.of(
        Calculator.class,
        new Calculator() {
          @Override
          public Mono<Integer> addThem(int a, int b) {
            return Mono.just(a + b);
          }

          @Override
          public Mono<Void> noop() {
            return Mono.empty();
          }

          @Override
          public Mono<Void> accumulate(long value) {
            return Mono.fromRunnable(() -> total.addAndGet(value));
          }

          @Override
          public Mono<Long> sum() {
            return Mono.fromSupplier(total::get);
          }
        });
  }
}
