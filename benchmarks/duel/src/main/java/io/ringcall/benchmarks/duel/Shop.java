package io.ringcall.benchmarks.duel;

import java.time.Instant;
import java.util.List;
import java.util.UUID;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** A service with an application's types. */
public interface Shop {
  record Line(String sku, int count, long cents) {}

  record Order(UUID id, String customer, Instant at, List<Line> lines) {}

  Mono<Order> place(Order order);

  Flux<Long> count(int items);
}
