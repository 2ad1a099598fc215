package io.ringcall.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.ringcall.DeviceCallException;
import io.ringcall.DeviceCallException.Reason;
import io.ringcall.spring.internal.RingcallAutoConfiguration;
import java.time.Duration;
import java.util.UUID;
import java.util.function.Predicate;
import org.assertj.core.api.AbstractThrowableAssert;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import reactor.core.publisher.Mono;

/** Small application contexts that hold the starter and little else. */
final class Contexts {
  private Contexts() {}

  static ApplicationContextRunner bare() {
    return new ApplicationContextRunner()
        .withConfiguration(AutoConfigurations.of(RingcallAutoConfiguration.class));
  }

  /** With a server, and a device named {@code self} that calls it. */
  static ApplicationContextRunner callingItself() {
    return bare().withPropertyValues(selfCalling());
  }

  static String[] selfCalling() {
    String address = "local://" + UUID.randomUUID();
    return new String[] {
      "ringcall.server.address=" + address,
      "ringcall.devices.self.address=" + address,
      "ringcall.devices.self.timeout=1m"
    };
  }

  static String boundAddress(ApplicationContext context) {
    return context.getEnvironment().getRequiredProperty("local.ringcall.address");
  }

  static Predicate<Throwable> failure(Reason reason) {
    return error -> error instanceof DeviceCallException failure && failure.reason() == reason;
  }

  static AbstractThrowableAssert<?, DeviceCallException> assertFails(
      Mono<?> call, Reason reason, boolean mayHaveRun) {
    return assertThat(catchThrowableOfType(DeviceCallException.class, call::block))
        .returns(reason, DeviceCallException::reason)
        .returns(mayHaveRun, DeviceCallException::mayHaveRun);
  }

  static ConditionFactory await() {
    return Awaitility.await().pollInterval(Duration.ofMillis(10)).atMost(Duration.ofMinutes(1));
  }
}
