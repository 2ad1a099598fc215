package io.ringcall.system.gateway;

import java.util.List;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** What the gateway and its device agree on. */
public interface Calculator {
  /** One row of the times table. */
  record Row(long n, List<Long> multiples) {}

  Mono<Integer> addThem(int a, int b);

  /** Answers with {@code ms}, after that long. */
  Mono<Integer> delay(int ms);

  /** A table with no end, worked out as it is asked for. */
  Flux<Row> timesTable();
}
