package io.ringcall.system.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.ringcall.DeviceCallException.Reason;
import io.ringcall.client.Device;
import io.ringcall.contract.Gate;
import io.ringcall.server.Server;
import io.ringcall.server.Service;
import java.io.IOException;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import reactor.core.publisher.Mono;

/** A peer stops without closing its connection. */
class SilentPeerTest extends FaultCase {
  private static final String WATCHFUL = "liveness=3s";

  @ParameterizedTest
  @EnumSource(names = {"TCP", "TLS"})
  void bothEndsGiveUpAHalfOpenConnection(Carrier carrier) throws IOException {
    Gate gate = new Gate();
    Server server = serveHere(carrier, basics().handle(HELD, gate::handle).build(), WATCHFUL);
    try (Relay relay = new Relay(server.address())) {
      Device device = dial(carrier, relay.address(), WATCHFUL);
      CompletableFuture<Integer> call = device.call(HELD, 1).toFuture();
      gate.awaitArrivals(1);

      relay.cut();
      expectFailure(Mono.fromFuture(call), Reason.UNAVAILABLE, true, "silent", "liveness");
      until(() -> gate.cancels() == 1);
      expect(device.call(SAME, 2), 2);
      until(() -> server.stats().connections() == 1);
    }
  }

  @Test
  void aPlainCallerGivesUpAHalfOpenConnection() throws IOException {
    Server server = serveHere(Carrier.PLAIN_TCP, basics().build(), "");
    try (Relay relay = new Relay(server.address())) {
      Device device = dial(Carrier.PLAIN_TCP, relay.address(), "slots=1&liveness=200ms");
      expect(device.call(SAME, 1), 1);

      relay.cut();
      assertThat(timeOutInFlight(device).reason()).isEqualTo(Reason.TIMEOUT);
      expect(device.call(SAME, 2), 2);
      assertThat(device.stats().reconnections()).isEqualTo(1);
    }
  }

  @Test
  @Tag(Carrier.RDMA_TOO)
  void aFrozenServiceIsGivenUpAndCalledAgainOnceItRuns() {
    Child service = site.puppet();
    Map<Carrier, String> addresses = new EnumMap<>(Carrier.class);
    Carrier.betweenProcesses().forEach(each -> addresses.put(each, serveIn(service, each, "")));
    Map<Carrier, Device> devices = new EnumMap<>(Carrier.class);
    addresses.forEach((carrier, address) -> devices.put(carrier, dial(carrier, address, WATCHFUL)));
    devices.values().forEach(device -> expect(device.call(SAME, 1).retry(10), 1));
    List<CompletableFuture<Integer>> calls =
        devices.values().stream().map(device -> device.call(HELD, 1).toFuture()).toList();
    until(() -> service.runningCalls() == calls.size());

    service.freeze();
    devices.forEach(
        (carrier, device) -> {
          // The plain dialect has no heartbeat: there it takes a call that stays unanswered.
          if (!carrier.isNative()) {
            timeOutInFlight(device);
          }
          // On udp it takes two, as one may have been lost.
          if (carrier == Carrier.UDP) {
            timeOutInFlight(device);
          }
        });
    calls.forEach(c -> expectFailure(Mono.fromFuture(c), Reason.UNAVAILABLE, true, "liveness"));

    service.thaw();
    devices.values().forEach(device -> expect(device.call(SAME, 2).retry(10), 2));
  }

  @Test
  @Tag(Carrier.RDMA_TOO)
  void aCallerThatWasPausedLogsOneWarningAndRecovers() {
    Child caller = site.puppet();
    List<Server> servers = new ArrayList<>();
    for (Carrier carrier : Carrier.rdmaOr(Carrier.TLS, Carrier.TCP, Carrier.SHM)) {
      Server server = serveHere(carrier, Exercises.service(), WATCHFUL);
      caller.dial(site.forCaller(carrier, server.address(), PATIENT, WATCHFUL));
      servers.add(server);
    }
    caller.callEveryDevice();
    int earlier = caller.log().length();

    caller.freeze();
    servers.forEach(server -> until(() -> server.stats().connections() == 0));
    caller.thaw();

    caller.callEveryDevice();
    List<String> warnings =
        caller.log().substring(earlier).lines().filter(l -> l.contains("trying again")).toList();
    for (Server server : servers) {
      assertThat(warnings).filteredOn(line -> line.contains(server.address() + " ")).hasSize(1);
    }
  }

  @ParameterizedTest
  @MethodSource("io.ringcall.system.faults.Carrier#available")
  @Tag(Carrier.RDMA_TOO)
  void aLateReplyDoesNotCrossAReconnection(Carrier carrier) {
    CountDownLatch answer = new CountDownLatch(1);
    Service service =
        basics()
            .handleNow(
                HELD,
                n -> {
                  hold(answer);
                  return n;
                })
            .build();
    Server server = serveHere(carrier, service, "loop=late-" + carrier.name());
    Device device = dial(carrier, server.address(), "slots=1&liveness=1s");
    timeOutInFlight(device);
    until(() -> !device.stats().connected() || device.stats().reconnections() > 0);

    // On the new connection this call has the id that the late reply carries.
    CompletableFuture<Integer> next = device.call(SAME, 2).retry(10).toFuture();
    answer.countDown();
    expect(Mono.fromFuture(next), 2);
  }
}
