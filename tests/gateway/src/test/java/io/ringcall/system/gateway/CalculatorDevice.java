package io.ringcall.system.gateway;

import java.time.Duration;
import java.util.stream.LongStream;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** The device behind the gateway: a plain Ringcall service, with no Spring. */
public class CalculatorDevice implements Calculator {
  private static final int COLUMNS = 100;

  @Override
  public Mono<Integer> addThem(int a, int b) {
    return Mono.just(a + b);
  }

  @Override
  public Mono<Integer> delay(int ms) {
    return Mono.delay(Duration.ofMillis(ms)).thenReturn(ms);
  }

  @Override
  public Flux<Row> timesTable() {
    return Flux.generate(
        () -> 1L,
        (n, rows) -> {
          rows.next(new Row(n, LongStream.rangeClosed(1, COLUMNS).mapToObj(k -> k * n).toList()));
          return n + 1;
        });
  }
}
