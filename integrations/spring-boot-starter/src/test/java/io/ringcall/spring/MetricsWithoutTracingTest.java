package io.ringcall.spring;

import static org.assertj.core.api.Assertions.assertThat;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.observation.ObservationPredicate;
import io.ringcall.DeviceCallException;
import io.ringcall.DeviceCallException.Reason;
import io.ringcall.micrometer.DeviceCallContext;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.micrometer.metrics.autoconfigure.MetricsAutoConfiguration;
import org.springframework.boot.micrometer.metrics.autoconfigure.export.simple.SimpleMetricsExportAutoConfiguration;
import org.springframework.boot.micrometer.observation.autoconfigure.ObservationAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import reactor.core.publisher.Mono;

/** The timers of an application that has Boot's metrics and no tracer. */
class MetricsWithoutTracingTest {
  public interface Probe {
    /** Whether the call's observation is yet to be made. */
    Mono<Boolean> isOnlyTimed();

    Mono<Void> refuse();
  }

  @RingcallService
  static class Probing implements Probe {
    @Override
    public Mono<Boolean> isOnlyTimed() {
      return Mono.deferContextual(
          context -> Mono.just(context.getClass().getName().endsWith("LateObservationContext")));
    }

    @Override
    public Mono<Void> refuse() {
      return Mono.error(DeviceCallException.denied("no"));
    }
  }

  record User(@RingcallClient("self") Probe probe) {}

  private final ApplicationContextRunner runner =
      Contexts.callingItself()
          .withConfiguration(
              AutoConfigurations.of(
                  MetricsAutoConfiguration.class,
                  SimpleMetricsExportAutoConfiguration.class,
                  ObservationAutoConfiguration.class))
          .withUserConfiguration(Probing.class, User.class);

  @Test
  void callsAreTimedWithoutObservationsAndWithBootsCommonTags() {
    runner
        .withPropertyValues("management.observations.key-values.region=north")
        .run(
            context -> {
              assertThat(context.getBean(User.class).probe().isOnlyTimed().block()).isTrue();

              for (String name : List.of("ringcall.client.calls", "ringcall.server.calls")) {
                var timers = context.getBean(MeterRegistry.class).get(name);
                assertThat(timers.tags("region", "north", "outcome", "success").timer().count())
                    .isOne();
              }
            });
  }

  @Test
  void thePropertyTurnsThemOff() {
    runner
        .withPropertyValues("management.observations.enable.ringcall=false")
        .run(
            context -> {
              Probe probe = context.getBean(User.class).probe();
              probe.isOnlyTimed().block();
              Contexts.assertFails(probe.refuse(), Reason.DENIED, false);

              assertThat(context.getBean(MeterRegistry.class).getMeters())
                  .noneMatch(meter -> meter.getId().getName().contains(".calls"));
            });
  }

  @Test
  void aPredicateBeanJudgesEachCall() {
    runner
        .withBean(ObservationPredicate.class, () -> (name, of) -> of instanceof DeviceCallContext)
        .run(
            context -> {
              assertThat(context.getBean(User.class).probe().isOnlyTimed().block()).isFalse();

              MeterRegistry meters = context.getBean(MeterRegistry.class);
              assertThat(meters.get("ringcall.client.calls").timer().count()).isOne();
              assertThat(meters.find("ringcall.server.calls").timers()).isEmpty();
            });
  }
}
