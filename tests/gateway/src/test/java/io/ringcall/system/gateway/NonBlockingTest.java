package io.ringcall.system.gateway;

import static io.ringcall.system.gateway.Http.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.ringcall.client.Device;
import io.ringcall.server.Server;
import java.net.Socket;
import java.nio.file.Path;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.SpringApplication;
import org.springframework.context.ConfigurableApplicationContext;
import reactor.blockhound.BlockHound;
import reactor.core.publisher.Hooks;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** The gateway and its device under BlockHound, with no allowance but those that libraries ship. */
class NonBlockingTest {
  private static final Queue<Throwable> FINDINGS = new ConcurrentLinkedQueue<>();

  @TempDir Path folder;

  @BeforeAll
  static void install() {
    // A worker that an earlier test left waiting is inside code that BlockHound cannot allow.
    Schedulers.shutdownNow();
    // Recorded, since a loop would catch what was thrown, and carry on.
    BlockHound.install(
        builder ->
            builder.blockingMethodCallback(
                method ->
                    FINDINGS.add(new Error(method + " on " + Thread.currentThread().getName()))));
  }

  @BeforeEach
  void forgetFindings() {
    FINDINGS.clear();
  }

  @ParameterizedTest
  @ValueSource(strings = {"tcp://127.0.0.1:0", "shm://gateway"})
  void blockingOnARingcallLoopIsFound(String address) {
    try (Server server = new Watched().bind(address + options());
        Device device = Device.at(server.address() + options())) {
      Mono.fromRunnable(() -> LockSupport.parkNanos(1)).subscribeOn(device.scheduler()).block();
    }

    assertThat(FINDINGS).singleElement().asString().contains("park", "on ringcall-");
  }

  @ParameterizedTest
  @ValueSource(strings = {"tcp://127.0.0.1:0", "shm://gateway"})
  void nothingBlocksFromConnectingToClosing(String address) throws Exception {
    Watched device = new Watched();
    Server server = device.bind(address + options());
    try (ConfigurableApplicationContext gateway = gatewayTo(server.address())) {
      Http http =
          new Http(gateway.getEnvironment().getRequiredProperty("local.server.port", int.class));
      assertThat(http.send("/add?a=19&b=23").join().body()).isEqualTo("42");
      await().until(() -> http.status("/delay?ms=60000") == 504);
      try (Socket client = http.open("/table")) {
        client.getInputStream().skipNBytes(64 * 1024);
      }

      server.close();
      assertThat(http.status("/delay?ms=0")).isEqualTo(503);
      server = device.bind(server.address() + options());
      await().until(() -> http.status("/add?a=1&b=2") == 200);
    } finally {
      server.closeGracefully().block();
      Hooks.disableAutomaticContextPropagation();
    }

    FINDINGS.forEach(Throwable::printStackTrace);
    assertThat(List.copyOf(FINDINGS)).isEmpty();
  }

  private ConfigurableApplicationContext gatewayTo(String address) {
    return SpringApplication.run(
        Gateway.class,
        "--server.port=0",
        "--ringcall.devices.calculator.address=" + address + options(),
        "--ringcall.devices.calculator.timeout=1m",
        "--ringcall.devices.calculator.timeouts.delay=100ms");
  }

  private String options() {
    return "?liveness=1m&dir=" + folder;
  }
}
