package io.ringcall.roce.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.ringcall.DeviceCallException.Reason;
import io.ringcall.Options;
import io.ringcall.client.Device;
import io.ringcall.contract.Ends;
import io.ringcall.contract.Gate;
import io.ringcall.server.Server;
import io.ringcall.server.Service;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** {@code roce://} on real verbs, where the network, the peer or the machine is at fault. */
@Tag("softroce")
class RealFaultTest extends Ends {
  private final Gate gate = new Gate();

  @Override
  protected String listenAddress() {
    return "roce://127.0.0.1:0";
  }

  @Override
  protected void configureServer(Options.Builder options) {
    options.ibDevice("rxe1");
  }

  @Override
  protected void configureCaller(Options.Builder options) {
    options.ibDevice("rxe0");
  }

  @Test
  void aThousandCallsEachRunOnceUnderPacketLoss() throws Exception {
    gate.open();
    Device device = pair(basics().handle(HELD, gate::handle).build(), "slots=4&liveness=20s");
    List<Integer> all = IntStream.range(0, 1000).boxed().toList();
    try (AutoCloseable out = losing("roce0", 2);
        AutoCloseable back = losing("roce1", 2)) {
      expect(device.callEach(HELD, Flux.fromIterable(all)).collectList(), all);
      assertThat(Guest.run("tc -s qdisc show")).containsPattern("dropped [1-9]");
    }
    assertThat(gate.arrivals()).isEqualTo(all);
    assertThat(device.stats().reconnections()).isZero();
  }

  @Test
  void aPathThatDropsRdmaIsFoundByTheProbe() throws Exception {
    Server server = serve(basics().build(), "");
    try (AutoCloseable cut = losing("roce0", 100)) {
      Device strict = track(deviceAt(server.address(), "liveness=3s").build());
      Device lenient = connect(server, "fallback=tcp&liveness=3s");
      expectFailure(strict.call(SAME, 1), Reason.UNAVAILABLE, false, "probe");
      expect(lenient.call(SAME, 2), 2);
      assertThat(lenient.stats().transport()).isEqualTo("tcp");
    }
  }

  @Test
  void callsResumeWhenALinkComesBack() throws Exception {
    Device device = pair(basics().handle(HELD, gate::handle).build(), "");
    CompletableFuture<Integer> inFlight = device.call(HELD, 1).toFuture();
    gate.awaitArrivals(1);
    try {
      Guest.run("ip link set roce0 down");
      expectFailure(Mono.fromFuture(inFlight), Reason.UNAVAILABLE, true);
      Mono<Integer> hasty = device.withTimeout(Duration.ofMillis(20)).call(SAME, 1);
      await().untilAsserted(() -> expectFailure(hasty, Reason.TIMEOUT, false, "port is down"));
    } finally {
      Guest.run("ip link set roce0 up");
      Guest.run("ip neighbour replace 192.0.2.2 lladdr 02:00:00:00:00:02 dev roce0");
      Guest.run("ip neighbour replace 192.0.2.1 lladdr 02:00:00:00:00:01 dev roce1");
    }
    await().ignoreExceptions().untilAsserted(() -> expect(device.call(SAME, 2), 2));
    assertThat(device.stats().transport()).isEqualTo("roce");
  }

  @Test
  void aServiceRunsOutOfLockedMemoryAndIsThenKilled() throws Exception {
    // Room for the 128 KiB of one connection. Root must give up the right to exceed it.
    List<String> command =
        new ArrayList<>(
            List.of("setpriv", "--bounding-set=-ipc_lock", "prlimit", "--memlock=200000"));
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
    command.addAll(
        List.of("-cp", System.getProperty("java.class.path"), ChildService.class.getName()));
    try (Child service = new Child(command)) {
      String address = service.awaitLine("listening on ");
      Device first = ready(deviceAt(address, ""));
      Device second = track(deviceAt(address, "").build());
      expectFailure(
          second.call(SAME, 1), Reason.UNAVAILABLE, false, "locked memory", "200000", "ulimit -l");

      CompletableFuture<Integer> inFlight = first.call(HELD, 1).toFuture();
      expect(first.call(SAME, 2), 2);
      service.kill();
      expectFailure(Mono.fromFuture(inFlight), Reason.UNAVAILABLE, true);
    }
  }

  @Test
  void tlsGuardsTheSetUpAndItsCertificatesAreKept(@TempDir Path folder) throws Exception {
    TlsCase.check(folder, "ib-device=rxe1", "ib-device=rxe0", "roce");
  }

  static final class ChildService {
    public static void main(String[] arguments) throws IOException {
      Service service =
          Service.builder()
              .handleNow(SAME, value -> value)
              .handle(HELD, value -> Mono.never())
              .build();
      try (Server server = Server.bind(Guest.service("roce", "&liveness=2m"), service).block()) {
        System.out.println("listening on " + server.address());
        System.in.readAllBytes();
      }
    }
  }

  private static AutoCloseable losing(String link, int percent) throws Exception {
    Guest.run("tc qdisc add dev " + link + " root netem loss " + percent + "%");
    return () -> Guest.run("tc qdisc del dev " + link + " root");
  }
}
