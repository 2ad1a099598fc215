package io.ringcall.examples.basics;

import static org.assertj.core.api.Assertions.assertThat;

import io.ringcall.DeviceCallException;
import io.ringcall.DeviceCallException.Reason;
import io.ringcall.testkit.RingcallExtension;
import io.ringcall.testkit.ScriptedDevice;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import reactor.test.StepVerifier;

class CalculatorCallerTest {
  @RegisterExtension final RingcallExtension ringcall = new RingcallExtension();

  private final ScriptedDevice scripted = ringcall.watch(ScriptedDevice.of(Calculator.class));
  private final Calculator calculator =
      scripted.device().withTimeout(Duration.ofSeconds(30)).proxy(Calculator.class);

  @Test
  void triesAgainWhenTheServiceIsOverloaded() {
    StepVerifier.withVirtualTime(() -> CalculatorCaller.mean(calculator, 19, 65))
        .then(() -> scripted.nextCall().fail(Reason.OVERLOADED))
        .thenAwait(Duration.ofSeconds(1))
        .then(() -> scripted.nextCall().answer(84))
        .then(() -> scripted.nextCall().answer(42))
        .expectNext(42)
        .verifyComplete();

    assertThat(scripted.calls()).hasToString("[addThem[19, 65], addThem[19, 65], divide[84, 2]]");
  }

  @Test
  void givesUpOnACallThatTimedOut() {
    StepVerifier.withVirtualTime(() -> CalculatorCaller.mean(calculator, 19, 65))
        .expectSubscription()
        .expectNoEvent(Duration.ofSeconds(30))
        .verifyErrorMatches(
            e -> e instanceof DeviceCallException d && d.reason() == Reason.TIMEOUT);

    assertThat(scripted.nextCall().isCancelled()).isTrue();
  }

  @Test
  void doesNotRepeatACallThatMayHaveRun() {
    StepVerifier.withVirtualTime(() -> CalculatorCaller.mean(calculator, 19, 65))
        .then(() -> scripted.nextCall().drop())
        .verifyErrorMatches(e -> e instanceof DeviceCallException d && d.mayHaveRun());

    assertThat(scripted.calls()).hasSize(1);
  }
}
