package io.ringcall.examples.gateway;

import io.ringcall.server.Server;
import io.ringcall.server.Service;
import java.time.Duration;
import java.util.stream.LongStream;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** The device behind the gateway: a plain Ringcall service, with no Spring. */
public class CalculatorDevice implements Calculator {
  private static final int COLUMNS = 100;

  public static void main(String[] arguments) {
    String address = arguments.length > 0 ? arguments[0] : "tcp://127.0.0.1:7000";
    Server.bind(address, Service.of(Calculator.class, new CalculatorDevice()))
        .doOnNext(server -> System.out.println("listening on " + server.address()))
        .flatMap(Server::onClose)
        .block();
  }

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
