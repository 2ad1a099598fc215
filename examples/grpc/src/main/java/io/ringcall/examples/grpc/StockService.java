package io.ringcall.examples.grpc;

import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** An ordinary gRPC service, which knows nothing of Ringcall. */
final class StockService extends ReactorStockGrpc.StockImplBase {
  @Override
  public Mono<Level> count(Item item) {
    return Mono.just(Level.newBuilder().setUnits(item.getName().length()).build());
  }

  @Override
  public Flux<Level> countEach(Flux<Item> items) {
    return items.concatMap(item -> count(item));
  }
}
