package io.ringcall.examples.basics;

import io.ringcall.DeviceCallException;
import io.ringcall.testkit.RingcallExtension;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import reactor.test.StepVerifier;

class CalculatorServiceTest {
  @RegisterExtension final RingcallExtension ringcall = new RingcallExtension();

  private final Calculator calculator = ringcall.proxy(Calculator.class, new CalculatorService());

  @Test
  void adds() {
    StepVerifier.create(calculator.addThem(19, 23)).expectNext(42).verifyComplete();
  }

  @Test
  void refusesToDivideByZero() {
    StepVerifier.create(calculator.divide(1, 0))
        .verifyErrorMatches(
            e -> e instanceof DeviceCallException d && d.status() == Calculator.DIVISION_BY_ZERO);
  }
}
