package io.ringcall.roce.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.ringcall.Options;
import io.ringcall.client.Device;
import io.ringcall.contract.Ends;
import io.ringcall.contract.Gate;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import reactor.core.publisher.Flux;

class SpareSlotTest extends Ends {
  @RegisterExtension final FakeRdma rdma = new FakeRdma();

  @Override
  protected String listenAddress() {
    return "cpu-roce://127.0.0.1:0";
  }

  @Override
  protected void configureServer(Options.Builder options) {
    options.ibDevice(FakeRdma.SERVICE);
  }

  @Override
  protected void configureCaller(Options.Builder options) {
    options.ibDevice(FakeRdma.CALLER).firstCallDelay(Duration.ZERO);
  }

  @Test
  void aWholeRingOfCallsIsAdmittedWhereNoneMayWait() {
    Gate gate = new Gate();
    Device device = pair(basics().handle(HELD, gate::handle).build(), "slots=8&max-waiting=0");
    CompletableFuture<Long> answers =
        Flux.range(0, 8).flatMap(i -> device.call(HELD, i)).count().toFuture();
    gate.open();
    assertThat(answers.join()).isEqualTo(8);
  }

  @ParameterizedTest
  @CsvSource({"slots=1, 1", "slots=2, 1", "slots=8, 7", "slots=8&whole-ring=true, 8"})
  void aCallerLeavesOneUnlessItIsTheOnlyOneOrTheServiceIsSafe(String query, int inFlight) {
    Gate gate = new Gate();
    Device device = pair(basics().handle(HELD, gate::handle).build(), query);
    for (int i = 0; i < 20; i++) {
      device.call(HELD, i).subscribe();
    }
    gate.awaitArrivals(inFlight);
    until(() -> device.stats().waiting() == 20 - inFlight);
    assertThat(device.stats().slots()).isEqualTo(inFlight);
    assertThat(device.stats().freeSlots()).isZero();
    gate.open();
    expect(device.call(SAME, 1), 1);
  }
}
