package io.ringcall.cudaq;

import static io.ringcall.contract.Ends.ECHO;
import static io.ringcall.contract.Ends.HELD;
import static io.ringcall.contract.Ends.PATIENCE;
import static io.ringcall.contract.Ends.SAME;
import static io.ringcall.contract.Ends.basics;
import static io.ringcall.contract.Ends.expect;
import static io.ringcall.contract.Ends.expectFailure;
import static io.ringcall.contract.Ends.intFunction;
import static io.ringcall.contract.Ends.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatIndexOutOfBoundsException;

import io.ringcall.DeviceCallException.Reason;
import io.ringcall.client.Device;
import io.ringcall.contract.Logged;
import io.ringcall.internal.cudaq.Launch;
import io.ringcall.server.Server;
import io.ringcall.server.Service;
import java.lang.ref.WeakReference;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.IntUnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import reactor.core.publisher.Mono;

class DeviceRuntimeTest {
  private final List<String> events = new CopyOnWriteArrayList<>();
  private List<Worker> workers = List.of();
  private String failingStep = "";
  private WeakReference<SlotRing> lent;

  private final SessionProvider host =
      new SessionProvider() {
        @Override
        public Optional<HostSession> hostSession(int deviceId) {
          return Optional.of(new Host(deviceId));
        }
      };

  private final SessionProvider gpu =
      new SessionProvider() {
        @Override
        public Optional<GpuSession> gpuSession(int deviceId) {
          return Optional.of(new Gpu());
        }
      };

  @Test
  void onlyTheRuntimeClosesADevice() {
    try (DeviceRuntime runtime = runtime("host-dispatch", host)) {
      runtime.device(0).close();
      expect(runtime.device(0).call(SAME, 5), 5);
    }
  }

  @ParameterizedTest
  @CsvSource({"-1", "2"})
  void aSlotOutsideTheRingHasNoOffset(int slot) {
    SlotRing ring = new SlotRing(2, 256);
    assertThat(
            List.<IntUnaryOperator>of(
                ring::requestOffset,
                ring::responseOffset,
                ring::requestFlagOffset,
                ring::responseFlagOffset))
        .allSatisfy(
            offset ->
                assertThatIndexOutOfBoundsException().isThrownBy(() -> offset.applyAsInt(slot)));
  }

  @Test
  void deviceZeroStartsAtOnceAndOthersOnFirstUse() {
    DeviceRuntime runtime = runtime("host-dispatch", host);
    assertThat(events).containsExactly("table 0", "start 0");
    expect(runtime.device(3).call(SAME, 5), 5);
    assertThat(runtime.device(3)).isSameAs(runtime.device(3)).isNotSameAs(runtime.device(0));
    runtime.close();
    runtime.close();
    assertThat(events)
        .containsExactly("table 0", "start 0", "table 3", "start 3", "stop 3", "stop 0");
    assertThatIllegalStateException()
        .isThrownBy(() -> runtime.device(0))
        .withMessageContaining("closed");
  }

  @ParameterizedTest
  @CsvSource({"false", "true"})
  void theChannelStopsBeforeTheSession(boolean fromTheLoop) {
    DeviceRuntime runtime = runtime("host-dispatch", host);
    Device device = runtime.device(0);
    device.call(HELD, 1).subscribe(result -> {}, error -> {});
    until(() -> events.size() == 3);
    assertThat(events.get(2)).contains("cudaq-device0");
    if (fromTheLoop) {
      device.scheduler().schedule(runtime::close);
      until(() -> events.contains("stop 0"));
    } else {
      runtime.close();
    }
    assertThat(events).endsWith("cancelled", "stop 0");
    expectFailure(device.call(SAME, 1), Reason.CLOSED, false);
  }

  @Test
  void aDeviceCanBeOpenedFromAnothersLoop() {
    try (DeviceRuntime runtime = runtime("host-dispatch", host)) {
      expect(runtime.device(0).call(SAME, 1).flatMap(id -> runtime.device(id).call(SAME, 7)), 7);
    }
  }

  @ParameterizedTest
  @CsvSource({"host-dispatch, table 0", "host-dispatch, start 0", "gpu-dispatch, start gpu"})
  void aFailedStartIsUndone(String channel, String step) {
    failingStep = step;
    assertThatIllegalStateException()
        .isThrownBy(() -> runtime(channel, host, gpu))
        .withMessageContainingAll("--cudaq-device-call=" + channel, "device 0", step + " broke");
    assertThat(events).endsWith(step, step.replaceAll(".* ", "stop "));
    until(
        () ->
            Thread.getAllStackTraces().keySet().stream()
                .noneMatch(thread -> thread.getName().contains("cudaq-device")));
  }

  @Test
  void aHostSessionMixesHandlersWithWorkers() {
    PuppetWorker worker =
        new PuppetWorker("work") {
          @Override
          public void stop() {
            step("stop worker");
          }
        };
    workers = List.of(worker);
    try (DeviceRuntime runtime = runtime("host-dispatch", host)) {
      Device device = runtime.device(0);
      Mono<Integer> work = Mono.fromFuture(device.call(intFunction("work"), 7).toFuture());
      assertThat(worker.awaitLaunches(1).slot.get().slotSize()).isEqualTo(256);
      expect(device.call(SAME, 5), 5);
      worker.echo();
      expect(work, 7);
    }
    assertThat(events).containsExactly("table 0", "start 0", "stop worker", "stop 0");
  }

  @Test
  void aStalledWorkerHoldsUpClosingOnlyForTheGrace() {
    PuppetWorker worker = new PuppetWorker("work");
    workers = List.of(worker);
    Launch launch = Launch.parse(List.of("--cudaq-device-call-grace-ms=20"), Map.of());
    try (Logged logged = new Logged()) {
      try (DeviceRuntime runtime = new DeviceRuntime(launch, List.of(host))) {
        runtime.device(0).call(intFunction("work"), 7).subscribe(result -> {}, error -> {});
        worker.awaitLaunches(1);
      }
      logged.await("worker 0 (work) was still running 20ms (grace)");
    }
    assertThat(events).endsWith("stop 0");
    assertThat(worker.stops).hasValue(0);
    worker.echo();
    until(() -> worker.stops.get() == 1);
  }

  @Test
  void aWorkerCannotHaveAHandlersFunction() {
    PuppetWorker worker = new PuppetWorker(SAME.name());
    workers = List.of(worker);
    assertThatIllegalStateException()
        .isThrownBy(() -> runtime("host-dispatch", host))
        .withMessageContaining("same and same have one id");
    assertThat(worker.stops).hasValue(1);
  }

  @Test
  void aRingIsKeptIfItsSessionCannotStop() {
    runtime("gpu-dispatch", gpu).close();
    WeakReference<SlotRing> returned = lent;
    failingStep = "stop gpu";
    try (Logged logged = new Logged()) {
      runtime("gpu-dispatch", gpu).close();
      logged.await("stop gpu broke");
    }
    until(
        () -> {
          System.gc();
          return returned.get() == null;
        });
    assertThat(lent.get()).isNotNull();
  }

  @Test
  void sharedMemoryPrefersAGpuSession() {
    runtime("shared-memory", host, gpu).close();
    runtime("shared-memory", host).close();
    assertThat(events).containsExactly("start gpu", "stop gpu", "table 0", "start 0", "stop 0");
  }

  @Test
  void aDeclinedModeOrNoProviderIsRefusedByName() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> runtime("gpu-dispatch", host))
        .withMessageContainingAll(
            "--cudaq-device-call=gpu-dispatch", "declined GPU mode", "host-dispatch", "udp");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> runtime("host_dispatch", gpu))
        .withMessageContainingAll("--cudaq-device-call=host_dispatch", "declined host mode");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> runtime("shared-memory"))
        .withMessageContainingAll("ServiceLoader found no", "SessionProvider", "cpu_roce");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> runtime("gpu-dispatch://ring"))
        .withMessageContaining("launch with --cudaq-device-call=gpu-dispatch");
  }

  @ParameterizedTest
  @CsvSource({"host-dispatch", "gpu-dispatch"})
  void whatExceedsTheSlotIsRefused(String channel) {
    try (DeviceRuntime runtime = runtime(channel, host, gpu)) {
      Device device = runtime.device(0);
      expectFailure(device.call(ECHO, new byte[233]), Reason.TOO_LARGE, false, "233", "232");
      assertThat(device.stats().slots()).isEqualTo(2);
    }
  }

  @Test
  void whatFillsTheSlotIsNot() {
    try (DeviceRuntime runtime = runtime("host-dispatch", host)) {
      assertThat(runtime.device(0).call(ECHO, new byte[232]).block(PATIENCE)).hasSize(232);
    }
  }

  @Test
  void externalDevicesNeedNoProviderAndShareAConnection() {
    try (Server server = Server.bind("udp://127.0.0.1:0", basics().build()).block(PATIENCE)) {
      String port = server.address().replaceAll(".*:", "");
      try (DeviceRuntime runtime =
          DeviceRuntime.fromArgs(
              "--cudaq-device-call=udp",
              "--cudaq-device-call-timeout-ms=90000",
              "udp-host=127.0.0.1",
              "udp-port=" + port,
              "udp-port.2=" + port)) {
        for (int id = 0; id < 3; id++) {
          expect(runtime.device(id).call(SAME, id), id);
        }
        assertThat(runtime.device(1)).isSameAs(runtime.device(0));
        assertThat(server.stats().connections()).isEqualTo(2);
      }
    }
  }

  private static DeviceRuntime runtime(String channel, SessionProvider... providers) {
    List<String> arguments =
        List.of("--cudaq-device-call=" + channel, "--cudaq-device-call-timeout-ms=90000");
    return new DeviceRuntime(Launch.parse(arguments, Map.of()), List.of(providers));
  }

  private void step(String event) {
    events.add(event);
    if (event.equals(failingStep)) {
      throw new IllegalStateException(event + " broke");
    }
  }

  private final class Host implements HostSession {
    private final int id;

    Host(int id) {
      this.id = id;
    }

    @Override
    public Service service() {
      step("table " + id);
      return basics()
          .handle(
              HELD,
              value -> {
                step(Thread.currentThread().getName());
                return Mono.<Integer>never().doOnCancel(() -> step("cancelled"));
              })
          .build();
    }

    @Override
    public List<Worker> workers() {
      return workers;
    }

    @Override
    public void start() {
      step("start " + id);
    }

    @Override
    public void stop() {
      step("stop " + id);
    }
  }

  private final class Gpu implements GpuSession {
    @Override
    public Set<String> functions() {
      return Set.of(ECHO.name());
    }

    @Override
    public long start(SlotRing ring) {
      lent = new WeakReference<>(ring);
      step("start gpu");
      return 0;
    }

    @Override
    public void stop() {
      step("stop gpu");
    }
  }
}
