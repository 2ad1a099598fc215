package io.ringcall.system.gateway;

import static org.assertj.core.api.Assertions.assertThat;

import io.ringcall.DeviceCallException;
import io.ringcall.DeviceCallException.Reason;
import io.ringcall.Options;
import io.ringcall.testkit.RingcallExtension;
import io.ringcall.testkit.ScriptedDevice;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import reactor.test.StepVerifier;

/** The routes as plain objects, with no Spring and no sockets. */
class RoutesTest {
  @RegisterExtension final RingcallExtension ringcall = new RingcallExtension();

  @Test
  void adds() {
    Gateway gateway = new Gateway(ringcall.proxy(Calculator.class, new CalculatorDevice()));

    StepVerifier.create(gateway.add(19, 23)).expectNext(42).verifyComplete();
  }

  @Test
  void givesRowsAsTheyAreAskedFor() {
    Gateway gateway = new Gateway(ringcall.proxy(Calculator.class, new CalculatorDevice()));

    StepVerifier.create(gateway.table().map(row -> row.multiples().get(6)), 2)
        .expectNext(7L, 14L)
        .thenRequest(1)
        .expectNext(21L)
        .thenCancel()
        .verify();
  }

  @Test
  void timesOutAfterThirtyVirtualSeconds() {
    Options options = Options.builder().timeout(Duration.ofSeconds(30)).build();
    ScriptedDevice device =
        ringcall.watch(ScriptedDevice.builder().add(Calculator.class).options(options).build());
    Gateway gateway = new Gateway(device.proxy(Calculator.class));

    StepVerifier.withVirtualTime(() -> gateway.add(19, 23))
        .expectSubscription()
        .expectNoEvent(Duration.ofSeconds(29))
        .thenAwait(Duration.ofSeconds(1))
        .verifyErrorMatches(
            e -> e instanceof DeviceCallException f && f.reason() == Reason.TIMEOUT);
  }

  @Test
  void cancellingReachesTheDevice() {
    ScriptedDevice device = ringcall.watch(ScriptedDevice.of(Calculator.class));
    Gateway gateway = new Gateway(device.proxy(Calculator.class));

    StepVerifier.create(gateway.delay(500))
        .then(() -> assertThat(device.nextCall().arguments()).containsExactly(500))
        .thenCancel()
        .verify();

    assertThat(device.calls().get(0).isCancelled()).isTrue();
  }
}
