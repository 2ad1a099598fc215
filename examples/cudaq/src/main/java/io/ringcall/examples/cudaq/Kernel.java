package io.ringcall.examples.cudaq;

import io.ringcall.client.Device;
import io.ringcall.cudaq.DeviceRuntime;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Makes the calls that a quantum kernel would, over whichever channel its flags choose. */
public final class Kernel {
  private Kernel() {}

  public static void main(String[] args) {
    System.out.println(run(args));
  }

  public static String run(String... args) {
    try (DeviceRuntime runtime = DeviceRuntime.fromArgs(args)) {
      Device device = runtime.device(0);
      Calculator calculator = device.proxy(Calculator.class);

      Mono<Long> total =
          Flux.range(1, 100).concatMap(calculator::accumulate).then(calculator.sum());
      String results =
          calculator
              .addThem(19, 23)
              .zipWhen(answer -> total, "19 + 23 = %d, 1 + ... + 100 = %d"::formatted)
              .block();
      return results + ", over " + device.stats().transport();
    }
  }
}
