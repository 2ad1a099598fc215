package io.ringcall.examples.basics;

import io.ringcall.DeviceCallException;
import io.ringcall.server.Server;
import io.ringcall.server.Service;
import reactor.core.publisher.Mono;

/** Serves a {@link Calculator} at the address in its argument, until it is stopped. */
public final class CalculatorService implements Calculator {
  static final String DEFAULT_ADDRESS = "tcp://127.0.0.1:7000";

  public static void main(String[] args) {
    String address = args.length > 0 ? args[0] : DEFAULT_ADDRESS;
    Service service = Service.of(Calculator.class, new CalculatorService());
    try (Server server = Server.bind(address, service).blockOptional().orElseThrow()) {
      System.out.println("listening on " + server.address());
      server.onClose().block();
    }
  }

  @Override
  public Mono<Integer> addThem(int a, int b) {
    return Mono.just(a + b);
  }

  @Override
  public Mono<Integer> divide(int dividend, int divisor) {
    return divisor == 0
        ? Mono.error(DeviceCallException.withStatus(DIVISION_BY_ZERO, "division by zero"))
        : Mono.just(dividend / divisor);
  }
}
