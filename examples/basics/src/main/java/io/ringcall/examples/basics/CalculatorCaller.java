package io.ringcall.examples.basics;

import io.ringcall.DeviceCallException;
import io.ringcall.client.Device;
import java.time.Duration;
import reactor.core.publisher.Mono;
import reactor.util.retry.Retry;

/** Calls the {@link CalculatorService} at the address in its argument. */
public final class CalculatorCaller {
  /** A call that certainly did not run is always safe to make again. */
  private static final Retry IF_NOT_RUN =
      Retry.fixedDelay(2, Duration.ofSeconds(1))
          .filter(error -> error instanceof DeviceCallException failed && !failed.mayHaveRun());

  private CalculatorCaller() {}

  public static void main(String[] args) {
    String address = args.length > 0 ? args[0] : CalculatorService.DEFAULT_ADDRESS;
    try (Device device = Device.at(address)) {
      System.out.println(mean(device.proxy(Calculator.class), 19, 65).block());
    }
  }

  static Mono<Integer> mean(Calculator calculator, int a, int b) {
    return calculator
        .addThem(a, b)
        .retryWhen(IF_NOT_RUN)
        .flatMap(sum -> calculator.divide(sum, 2).retryWhen(IF_NOT_RUN));
  }
}
