package io.ringcall.micrometer;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.micrometer.common.KeyValues;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.MockClock;
import io.micrometer.core.instrument.observation.DefaultMeterObservationHandler;
import io.micrometer.core.instrument.simple.SimpleConfig;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationHandler;
import io.micrometer.observation.ObservationRegistry;
import io.micrometer.observation.contextpropagation.ObservationThreadLocalAccessor;
import io.ringcall.DeviceCallException;
import io.ringcall.DeviceCallException.Reason;
import io.ringcall.DeviceFunction;
import io.ringcall.DeviceFunction.Kind;
import io.ringcall.client.Device;
import io.ringcall.contract.Ends;
import io.ringcall.contract.Gate;
import io.ringcall.server.Server;
import io.ringcall.server.Service;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Logger;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Calls that are timed without an observation, which must give the meters that one would. */
class TimedCallTest extends Ends {
  private static final DeviceFunction<Integer, Integer> SLOW = intFunction("slow");
  private static final DeviceFunction<Integer, Integer> EMPTY = intFunction("empty");
  private static final DeviceFunction<Integer, Integer> DENY = intFunction("deny");
  private static final DeviceFunction<Integer, Integer> CRASH = intFunction("crash");
  private static final DeviceFunction<Integer, Integer> TAG = intFunction("tag");
  private static final DeviceFunction<Integer, Integer> COUNT = intFunction("count");

  @ParameterizedTest
  @CsvSource({"false,false", "true,false", "false,true"})
  void givesTheSameMetersAsObservations(boolean timesActive, boolean withInnerInterceptors) {
    Measured timed = new Measured(timesActive, withInnerInterceptors);
    Measured observed = new Measured(timesActive, withInnerInterceptors);
    observed.observations.observationConfig().observationPredicate((name, context) -> true);

    timed.callInEveryWay();
    observed.callInEveryWay();

    assertThat(timed.readings()).isEqualTo(observed.readings());
    assertThat(timed.meters.get("ringcall.server.calls").tag("tenant", "7").timer().mean(SECONDS))
        .isEqualTo(7);
    assertThat(timed.skipsObservations()).isTrue();
    assertThat(observed.skipsObservations()).isFalse();
  }

  @Test
  void aHandlerThatIsRegisteredLaterSeesTheNextCall() {
    Measured ends = new Measured(false, false);
    expect(ends.device.call(SAME, 1), 1);
    List<String> started = new CopyOnWriteArrayList<>();
    ends.observations
        .observationConfig()
        .observationHandler(
            new ObservationHandler<>() {
              @Override
              public void onStart(Observation.Context context) {
                started.add(context.getName());
              }

              @Override
              public boolean supportsContext(Observation.Context context) {
                return true;
              }
            });

    expect(ends.device.call(SAME, 1), 1);
    assertThat(started).containsExactly("ringcall.client.calls", "ringcall.server.calls");
    assertThat(ends.meters.get("ringcall.client.calls").timer().count()).isEqualTo(2);
  }

  @Test
  void aTimerThatWasRemovedComesBack() {
    Measured ends = new Measured(false, false);
    expect(ends.device.call(SAME, 1), 1);
    ends.meters.clear();

    expect(ends.device.call(SAME, 1), 1);
    assertThat(ends.meters.get("ringcall.client.calls").timer().count()).isOne();
  }

  @Test
  void logsAHandlersFailureInsideAnObservation() {
    Measured ends = new Measured(false, false);
    List<Observation> current = new CopyOnWriteArrayList<>();
    Logger logger = Logger.getLogger("io.ringcall");
    logger.setFilter(
        line -> line.getThrown() == null || current.add(ends.observations.getCurrentObservation()));
    try {
      expectFailure(ends.device.call(CRASH, 1), Reason.HANDLER_FAILED, true);
    } finally {
      logger.setFilter(null);
    }

    assertThat(current)
        .singleElement()
        .extracting(Observation::getContext)
        .isInstanceOf(ServerCallContext.class);
  }

  /** A server and a device that share registries, on a clock that only handlers move. */
  private final class Measured {
    final MockClock clock = new MockClock();
    final MeterRegistry meters = new SimpleMeterRegistry(SimpleConfig.DEFAULT, clock);
    final ObservationRegistry observations = ObservationRegistry.create();
    final Gate gate = new Gate();
    final Server server;
    final Device device;

    Measured(boolean timesActive, boolean withInnerInterceptors) {
      observations
          .observationConfig()
          .observationHandler(
              DefaultMeterObservationHandler.builder(meters)
                  .includeActiveObservationLongTaskTimer(timesActive)
                  .build());
      Server.Builder serving =
          serverAt(listenAddress(), "").interceptor(RingcallObservations.forServer(observations));
      if (withInnerInterceptors) {
        serving.interceptor((call, next) -> next.contextWrite(context -> context.put("a", "b")));
      }
      server = track(serving.bind(service()).block(PATIENCE));
      Device.Builder calling =
          deviceAt(server.address(), "")
              .interceptor(RingcallObservations.forDevice(observations, "probe"));
      if (withInnerInterceptors) {
        calling.interceptor((call, next) -> next.hide());
      }
      device = ready(calling);
    }

    boolean skipsObservations() {
      return new CallTimers(observations, "probe", KeyValues.empty()).find("f", Kind.UNARY) != null;
    }

    void callInEveryWay() {
      expect(device.callEach(SAME, Flux.range(0, 3)), 0, 1, 2);
      assertThat(device.call(SLOW, 2).block(PATIENCE)).isEqualTo(2);
      expect(device.call(TAG, 7), 7);
      expect(device.call(EMPTY, 1));
      expect(device.stream(COUNT, 2), 0, 1);
      expectFailure(device.call(DENY, 3), Reason.DENIED, false);
      expectFailure(device.call(CRASH, 1), Reason.HANDLER_FAILED, true);
      Disposable held = device.call(HELD, 1).subscribe();
      gate.awaitArrivals(1);
      clock.addSeconds(5);
      held.dispose();
      until(() -> meters.find("ringcall.server.calls").tag("outcome", "cancelled").timer() != null);
      until(() -> device.stats().freeSlots() == device.stats().slots());
    }

    Map<Meter.Id, String> readings() {
      return meters.getMeters().stream()
          .collect(Collectors.toMap(Meter::getId, meter -> meter.measure().toString()));
    }

    private Service service() {
      return basics()
          .handle(HELD, gate::handle)
          .handle(EMPTY, n -> Mono.empty())
          .handleBlocking(SLOW, this::take)
          .handle(DENY, n -> Mono.error(DeviceCallException.denied("after " + take(n))))
          .handleNow(CRASH, n -> n / (n - 1))
          .handleStream(COUNT, n -> Flux.range(0, n).doOnNext(item -> take(1)))
          .handle(
              TAG,
              n ->
                  Mono.deferContextual(
                      context -> {
                        take(n);
                        context
                            .<Observation>get(ObservationThreadLocalAccessor.KEY)
                            .lowCardinalityKeyValue("tenant", n.toString());
                        return Mono.just(n);
                      }))
          .build();
    }

    private int take(int seconds) {
      clock.add(Duration.ofSeconds(seconds));
      return seconds;
    }
  }
}
