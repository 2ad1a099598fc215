package io.ringcall.system.gateway;

import static io.ringcall.system.gateway.Http.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.ringcall.server.Server;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** The gateway as a Boot application in a JVM of its own, which ends if it runs out of memory. */
class GatewayProcessTest {
  private static final int SLOTS = 4;
  private static final int MAX_WAITING = 16;
  private static final int CLIENTS = 20 * (SLOTS + MAX_WAITING);
  private static final int REQUESTS = 2000;
  private static final Pattern STARTED = Pattern.compile("Netty started on port (\\d+) ");
  private static final Watched DEVICE = new Watched();

  @TempDir static Path folder;
  private static Server server;
  private static Process gateway;
  private static Http http;

  @BeforeAll
  static void start() throws Exception {
    server = DEVICE.bind("tcp://127.0.0.1:0?liveness=1m");
    ProcessBuilder command =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx64m",
                "-XX:MaxDirectMemorySize=48m",
                "-XX:+ExitOnOutOfMemoryError",
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path"),
                Gateway.class.getName(),
                "--server.port=0")
            .redirectErrorStream(true)
            .redirectOutput(folder.resolve("log").toFile());
    command
        .environment()
        .putAll(
            Map.of(
                "RINGCALL_DEVICES_CALCULATOR_ADDRESS",
                server.address(),
                "RINGCALL_DEVICES_CALCULATOR_SLOTS",
                "" + SLOTS,
                "RINGCALL_DEVICES_CALCULATOR_MAX_WAITING",
                "" + MAX_WAITING,
                "RINGCALL_DEVICES_CALCULATOR_LIVENESS",
                "1m",
                "RINGCALL_DEVICES_CALCULATOR_TIMEOUTS_ADDTHEM",
                "10m",
                "RINGCALL_DEVICES_CALCULATOR_TIMEOUTS_DELAY",
                "500ms"));
    gateway = command.start();
    await().until(() -> !gateway.isAlive() || STARTED.matcher(log()).find());
    Matcher started = STARTED.matcher(log());
    assertThat(started.find()).as(log()).isTrue();
    http = new Http(Integer.parseInt(started.group(1)));
    assertThat(http.send("/add?a=19&b=23").join().body()).isEqualTo("42");
  }

  @AfterAll
  static void stop() throws Exception {
    gateway.destroyForcibly().waitFor();
    server.close();
  }

  @Test
  void shedsLoadWithinItsHeapAndRecoversAtOnce() throws Exception {
    Map<Integer, Long> statuses =
        Flux.range(0, REQUESTS)
            .map(n -> n % 4 == 0 ? "/delay?ms=60000" : "/add?a=1&b=" + n)
            .flatMap(path -> Mono.fromFuture(http.send(path)), CLIENTS)
            .collect(
                Collectors.groupingBy(response -> response.statusCode(), Collectors.counting()))
            .block();

    System.out.println("statuses under overload: " + statuses);
    assertThat(statuses).containsOnlyKeys(200, 503, 504);
    for (int n = 0; n < 2 * (SLOTS + MAX_WAITING); n++) {
      assertThat(http.send("/add?a=1&b=" + n).join().body()).isEqualTo("" + (1 + n));
    }
    await().until(() -> server.stats().runningCalls() == 0);
    assertThat(log()).doesNotContain("ERROR", "OutOf");
  }

  @Test
  void aClientThatStopsReadingStopsTheDevice() throws Exception {
    int cancels = DEVICE.cancels.get();
    try (Socket client = http.open("/table")) {
      assertThat(new String(client.getInputStream().readNBytes(1024), StandardCharsets.US_ASCII))
          .contains("text/event-stream", "{\"n\":1,\"multiples\":[1,2,3,");

      // The table has no end, so only backpressure can make its count stand still.
      AtomicInteger rows = new AtomicInteger();
      await()
          .during(Duration.ofMillis(500))
          .until(() -> rows.getAndSet(DEVICE.rows.get()) == rows.get());
      assertThat(http.status("/add?a=1&b=2")).isEqualTo(200);

      while (DEVICE.rows.get() == rows.get()) {
        client.getInputStream().skipNBytes(64 * 1024);
      }
    }
    await().until(() -> DEVICE.cancels.get() > cancels);
  }

  /** The call is one with a long timeout, so that only the hanging up can have ended it. */
  @Test
  void aClientThatHangsUpCancelsTheHandler() throws Exception {
    int cancels = DEVICE.cancels.get();
    try (Socket client = http.open("/add?a=" + Watched.NEVER_ADDED + "&b=0")) {
      await().until(() -> server.stats().runningCalls() == 1);
    }
    await().until(() -> DEVICE.cancels.get() == cancels + 1);
  }

  private static String log() throws Exception {
    return Files.readString(folder.resolve("log"));
  }
}
