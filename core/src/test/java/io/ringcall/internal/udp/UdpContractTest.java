package io.ringcall.internal.udp;

import static org.assertj.core.api.Assertions.assertThat;

import io.ringcall.Codec;
import io.ringcall.DeviceFunction;
import io.ringcall.client.Device;
import io.ringcall.contract.Gate;
import io.ringcall.contract.PlainContract;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import reactor.core.publisher.Flux;

class UdpContractTest extends PlainContract {
  @Override
  protected String listenAddress() {
    return "udp://127.0.0.1:0";
  }

  @ParameterizedTest
  @CsvSource({
    "slots=64, 360, 64",
    "slots=128, 360, 89",
    "slots=64&slot-size=8KiB, 8168, 9",
    "slots=64&slot-size=8KiB, 8, 64",
    "slots=32&slot-size=65507, 8, 26",
    "slots=128&whole-ring=true, 360, 128"
  })
  void aCallerSendsNoMoreThanASocketHoldsUnlessTheServiceIsSafe(
      String query, int length, int inFlight) {
    DeviceFunction<byte[], Integer> take =
        DeviceFunction.of("take", Codec.bytes(), Codec.of(Integer.class));
    Gate gate = new Gate();
    Device device =
        pair(basics().handle(take, bytes -> gate.handle(0)).build(), query + "&max-waiting=0");
    int slots = device.stats().slots();
    CompletableFuture<Long> answers =
        Flux.range(0, slots)
            .flatMap(i -> device.call(take, new byte[length]), slots)
            .count()
            .toFuture();

    gate.awaitArrivals(inFlight);
    until(() -> device.stats().waiting() == slots - inFlight);
    assertThat(gate.arrivals()).hasSize(inFlight);
    gate.open();
    assertThat(answers.join()).isEqualTo(slots);
  }
}
