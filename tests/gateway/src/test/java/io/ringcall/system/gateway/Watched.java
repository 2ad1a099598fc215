package io.ringcall.system.gateway;

import io.ringcall.server.Server;
import io.ringcall.server.Service;
import java.util.concurrent.atomic.AtomicInteger;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** The device, counting what it does. */
final class Watched extends CalculatorDevice {
  static final int NEVER_ADDED = -1;

  final AtomicInteger rows = new AtomicInteger();
  final AtomicInteger cancels = new AtomicInteger();

  Server bind(String address) {
    return Server.bind(address, Service.of(Calculator.class, this)).block();
  }

  @Override
  public Mono<Integer> addThem(int a, int b) {
    return a == NEVER_ADDED
        ? Mono.<Integer>never().doOnCancel(cancels::incrementAndGet)
        : super.addThem(a, b);
  }

  @Override
  public Flux<Row> timesTable() {
    return super.timesTable()
        .doOnNext(row -> rows.incrementAndGet())
        .doOnCancel(cancels::incrementAndGet);
  }
}
