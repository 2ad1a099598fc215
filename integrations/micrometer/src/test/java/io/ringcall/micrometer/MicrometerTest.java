package io.ringcall.micrometer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.micrometer.common.KeyValue;
import io.micrometer.common.KeyValues;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tag;
import io.micrometer.core.instrument.observation.DefaultMeterObservationHandler;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import io.micrometer.observation.contextpropagation.ObservationThreadLocalAccessor;
import io.ringcall.Codec;
import io.ringcall.DeviceCallException;
import io.ringcall.DeviceFunction;
import io.ringcall.client.Device;
import io.ringcall.contract.Gate;
import io.ringcall.server.Server;
import io.ringcall.server.Service;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Logger;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.test.StepVerifier;

class MicrometerTest {
  private static final DeviceFunction<Integer, Integer> ECHO = function("echo");
  private static final DeviceFunction<Integer, Integer> HOLD = function("hold");
  private static final DeviceFunction<Integer, Integer> DENY = function("deny");
  private static final DeviceFunction<Integer, Integer> CRASH = function("crash");
  private static final DeviceFunction<Integer, Integer> COUNT = function("count");
  private static final DeviceFunction<Integer, Integer> RELAY = function("relay");
  private static final DeviceFunction.WithItems<Integer, Integer, Integer> SUM =
      function("sum").withItems(Codec.of(Integer.class));
  private static final DeviceFunction.WithItems<Integer, Integer, Integer> MIRROR =
      function("mirror").withItems(Codec.of(Integer.class));

  private final String address = "local://" + UUID.randomUUID();
  private final MeterRegistry meters = new SimpleMeterRegistry();
  private final ObservationRegistry observations = ObservationRegistry.create();
  private final List<Observation.Context> seen = new CopyOnWriteArrayList<>();
  private final Gate gate = new Gate();
  private Server server;
  private Device device;

  @BeforeEach
  void connect() {
    observations
        .observationConfig()
        .observationHandler(DefaultMeterObservationHandler.builder(meters).build())
        .observationPredicate((name, context) -> seen.add(context));
    server = bind();
    device =
        Device.builder(address + "?slots=2&timeout=1m")
            .interceptor(RingcallObservations.forDevice(observations, "probe"))
            .build();
    RingcallMetrics.forDevice(device, "probe").bindTo(meters);
    device.ready().block();
  }

  @AfterEach
  void close() {
    device.close();
    server.close();
  }

  @Test
  void timesCallsAtBothEndsByFunctionAndOutcome() {
    device.call(ECHO, 1).repeat(2).blockLast();
    device.stream(COUNT, 5).blockLast();
    StepVerifier.create(device.call(DENY, 1)).verifyError();
    StepVerifier.create(device.call(CRASH, 1)).verifyError();
    DeviceFunction<byte[], byte[]> rawEcho =
        DeviceFunction.of("echo", Codec.bytes(), Codec.bytes());
    StepVerifier.create(device.call(rawEcho, new byte[1])).verifyError();
    Disposable held = device.call(HOLD, 1).subscribe();
    gate.awaitArrivals(1);
    held.dispose();

    for (String end : List.of("client", "server")) {
      assertTimed(end, "echo", "success", 3);
      assertTimed(end, "count", "success", 1);
      assertTimed(end, "deny", "denied", 1);
      assertTimed(end, "crash", "handler_failed", 1);
      assertTimed(end, "echo", "bad_arguments", 1);
      assertTimed(end, "hold", "cancelled", 1);
    }
  }

  @Test
  void logsAHandlersFailureInsideItsObservation() {
    List<Observation> current = new CopyOnWriteArrayList<>();
    Logger logger = Logger.getLogger("io.ringcall");
    logger.setFilter(
        line -> line.getThrown() == null || current.add(observations.getCurrentObservation()));
    try {
      StepVerifier.create(device.call(CRASH, 1)).verifyError();
    } finally {
      logger.setFilter(null);
    }

    assertThat(current)
        .singleElement()
        .extracting(Observation::getContext)
        .isInstanceOf(ServerCallContext.class);
  }

  @Test
  void tagsEachShapeOfCallWithItsKind() {
    device.call(ECHO, 1).block();
    device.stream(COUNT, 5).blockLast();
    device.call(SUM, 0, Flux.range(0, 5)).block();
    device.stream(MIRROR, 0, Flux.range(0, 5)).blockLast();

    for (String end : List.of("client", "server")) {
      Map.of(
              "echo", "unary",
              "count", "streamed_results",
              "sum", "streamed_arguments",
              "mirror", "two_way")
          .forEach(
              (function, kind) -> {
                assertTimed(end, function, "success", 1);
                var timer = meters.get("ringcall." + end + ".calls").tag("function", function);
                assertThat(timer.timer().getId().getTag("kind")).isEqualTo(kind);
              });
    }
  }

  @Test
  void timesAStreamedArgumentThatBreaksOff() {
    // A source that failed before its first item could end the call before the handler had started.
    Flux<Integer> failing =
        Flux.just(1).concatWith(Flux.error(new IllegalStateException("on purpose")));
    StepVerifier.create(device.call(SUM, 0, failing)).verifyError();
    StepVerifier.create(device.stream(MIRROR, 0, Flux.<Integer>never().startWith(1)))
        .expectNext(1)
        .thenCancel()
        .verify();

    assertTimed("client", "sum", "error", 1);
    assertTimed("server", "sum", "bad_arguments", 1);
    assertTimed("client", "mirror", "cancelled", 1);
    assertTimed("server", "mirror", "cancelled", 1);
  }

  @Test
  void theSourceOfItemsSeesItsCallsObservation() {
    Mono<Integer> source =
        Mono.deferContextual(
            context ->
                Mono.just(
                    context.<Observation>get(ObservationThreadLocalAccessor.KEY).getContext()
                            instanceof DeviceCallContext
                        ? 1
                        : 0));

    assertThat(device.call(SUM, 0, source).block()).isEqualTo(1);
  }

  @Test
  void timesEachAttemptOfARetriedCall() {
    StepVerifier.create(device.withTimeout(Duration.ofMillis(20)).call(HOLD, 1).retry(1))
        .verifyError();

    assertTimed("client", "hold", "timeout", 2);
  }

  @Test
  void showsSlotsWaitersAndStaleReplies() {
    RingcallMetrics.forServer(server, "main").bindTo(meters);
    Disposable calls = Flux.range(0, 5).flatMap(n -> device.call(HOLD, n)).subscribe();
    gate.awaitArrivals(2);

    assertReads("ringcall.client.connected", 1);
    assertReads("ringcall.client.slots.limit", 2);
    assertReads("ringcall.client.slots.used", 2);
    assertReads("ringcall.client.waiting", 3);
    assertReads("ringcall.server.running", 2);
    assertReads("ringcall.server.connections", 1);

    device.scheduler().schedule(calls::dispose);
    assertReads("ringcall.client.slots.used", 0);
    assertReads("ringcall.client.waiting", 0);
    assertReads("ringcall.client.replies.stale", 2);
    assertThat(read("ringcall.client.loop.busy")).isPositive();
    assertThat(read("ringcall.server.loop.busy")).isPositive();
  }

  @Test
  void countsReconnections() {
    server.close();
    assertReads("ringcall.client.connected", 0);
    server = bind();

    assertReads("ringcall.client.reconnections", 1);
  }

  @Test
  void metersKeepReadingAnEndThatNobodyElseHolds() {
    Device unheld = Device.at(address);
    unheld.ready().block();
    RingcallMetrics.forDevice(unheld, "unheld").bindTo(meters);
    WeakReference<Device> held = new WeakReference<>(unheld);
    unheld = null;
    System.gc();

    assertThat(meters.get("ringcall.client.connected").tag("device", "unheld").gauge().value())
        .isOne();
    held.get().close();
  }

  @Test
  void spansHaveOpenTelemetrysAttributesAndTimersDoNot() {
    StepVerifier.create(device.call(DENY, 1)).verifyError();
    assertTimed("client", "deny", "denied", 1);
    assertTimed("server", "deny", "denied", 1);

    assertThat(seen)
        .hasSize(2)
        .allSatisfy(
            context ->
                assertThat(context.getHighCardinalityKeyValues())
                    .containsAll(
                        KeyValues.of(
                            "rpc.system",
                            "ringcall",
                            "rpc.method",
                            "deny",
                            "rpc.response.status_code",
                            "DENIED",
                            "error.type",
                            "DENIED")));
    assertThat(seen.get(0).getHighCardinalityKeyValues())
        .contains(KeyValue.of("server.address", address));
    assertThat(meters.get("ringcall.client.calls").timer().getId().getTags())
        .extracting(Tag::getKey)
        .containsExactly("device", "error", "function", "kind", "outcome");
    assertThat(meters.get("ringcall.server.calls").timer().getId().getTags())
        .extracting(Tag::getKey)
        .containsExactly("error", "function", "kind", "outcome");
  }

  @Test
  void namesAndAddressesAreSplitAsOpenTelemetryHasThem() {
    assertThat(CallAttributes.rpc("shop.orders.find", Optional.empty()))
        .contains(KeyValue.of("rpc.service", "shop.orders"), KeyValue.of("rpc.method", "find"));
    assertThat(CallAttributes.peer("server", "cpu-roce://[::1]:7"))
        .containsExactly(KeyValue.of("server.address", "::1"), KeyValue.of("server.port", "7"));
    assertThat(CallAttributes.peer("server", "tcp://a:7,tcp://b:7"))
        .containsExactly(KeyValue.of("server.address", "tcp://a:7,tcp://b:7"));
  }

  @Test
  void aConventionOfTheUsersReplacesTheUsualOne() {
    DeviceCallConvention own =
        new DeviceCallConvention() {
          @Override
          public String getName() {
            return "rpc.client";
          }
        };
    try (Device renamed =
        Device.builder(address + "?timeout=1m")
            .interceptor(RingcallObservations.forDevice(observations, "renamed", own))
            .build()) {
      renamed.call(ECHO, 1).block();
      eventually(
          () ->
              assertThat(meters.get("rpc.client").tag("outcome", "success").timer().count())
                  .isOne());
    }
  }

  @Test
  void closingRemovesTheMeters() {
    try (RingcallMetrics metrics = RingcallMetrics.forServer(server, "main")) {
      metrics.bindTo(meters);
      assertThat(meters.find("ringcall.server.requests").meters()).hasSize(1);
    }
    assertThat(meters.find("ringcall.server.requests").meters()).isEmpty();
  }

  @Test
  void callsFindTheirParentsWithoutAutomaticPropagation() {
    Observation root = Observation.start("root", observations);

    device
        .call(RELAY, 1)
        .contextWrite(context -> context.put(ObservationThreadLocalAccessor.KEY, root))
        .block();

    assertThat(observed("client", "relay").getParentObservation()).isSameAs(root);
    assertThat(observed("client", "echo").getParentObservation().getContextView())
        .isSameAs(observed("server", "relay"));
  }

  private Server bind() {
    return Server.builder(address)
        .interceptor(RingcallObservations.forServer(observations))
        .bind(
            Service.builder()
                .handleNow(ECHO, n -> n)
                .handle(HOLD, gate::handle)
                .handle(DENY, n -> Mono.error(DeviceCallException.denied("no")))
                .handle(CRASH, n -> Mono.error(new IllegalStateException("on purpose")))
                .handleStream(COUNT, n -> Flux.range(0, n))
                .handle(SUM, (first, rest) -> rest.reduce(first, Integer::sum))
                .handleStream(MIRROR, (n, items) -> items)
                .handleBlocking(RELAY, n -> device.call(ECHO, n).block())
                .build())
        .block();
  }

  private Observation.Context observed(String end, String function) {
    return seen.stream()
        .filter(context -> context.getName().equals("ringcall." + end + ".calls"))
        .filter(context -> function.equals(context.getContextualName()))
        .findFirst()
        .orElseThrow();
  }

  private void assertTimed(String end, String function, String outcome, int count) {
    var timer =
        meters.get("ringcall." + end + ".calls").tags("function", function, "outcome", outcome);
    eventually(() -> assertThat(timer.timer().count()).isEqualTo(count));
  }

  private void assertReads(String meter, double value) {
    eventually(() -> assertThat(read(meter)).as(meter).isEqualTo(value));
  }

  private double read(String meter) {
    return meters.get(meter).meter().measure().iterator().next().getValue();
  }

  private static void eventually(ThrowingRunnable check) {
    await()
        .pollInterval(Duration.ofMillis(5))
        .atMost(Duration.ofSeconds(30))
        .ignoreExceptions()
        .untilAsserted(check);
  }

  private static DeviceFunction<Integer, Integer> function(String name) {
    return DeviceFunction.of(name, Codec.of(Integer.class), Codec.of(Integer.class));
  }
}
