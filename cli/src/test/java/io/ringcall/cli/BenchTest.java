package io.ringcall.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.ringcall.DeviceCallException;
import io.ringcall.server.Server;
import io.ringcall.server.Service;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Mono;

class BenchTest {
  @Test
  void aClosedLoopPrintsATableAndAHistogram() {
    try (Server server = serve(Mono::just)) {
      Run run = bench(server, "--in-flight 4 --warmup 10ms --duration 30ms").succeeded();
      assertThat(run.out())
          .contains("echo of 32 bytes", "closed loop with 4 in flight", "p99.9", "#");
      assertThat(run.err()).contains("warming up", "measuring");
    }
  }

  @Test
  void aFixedRateChargesAStallToEveryCallThatItHeldUp() {
    AtomicBoolean first = new AtomicBoolean(true);
    Duration stall = Duration.ofMillis(300);
    try (Server server =
        serve(
            bytes ->
                first.getAndSet(false) ? Mono.delay(stall).thenReturn(bytes) : Mono.just(bytes))) {
      Run run =
          bench(server, "--rate 1000 --in-flight 1 --warmup 0 --duration 100ms --json").succeeded();
      assertThat(run.out()).hasLineCount(1).contains("\"calls\": 100,", "\"rate\": 1000.0,");
      // Even the last call was due 200 ms before the stall could end.
      assertThat(Double.parseDouble(run.awaitLine(".*\"min\": ([\\d.]+).*")))
          .isGreaterThan(199_000);
      assertThat(
              Pattern.compile("\"calls\": (\\d+)}")
                  .matcher(run.out())
                  .results()
                  .mapToInt(bar -> Integer.parseInt(bar.group(1)))
                  .sum())
          .isEqualTo(100);
    }
  }

  @Test
  void aFixedRateMakesEveryCallThatIsDue() {
    try (Server server = Server.bind("udp://127.0.0.1:0", new BuiltIns().service()).block()) {
      assertThat(bench(server, "--rate 100 --warmup 0 --duration 50ms --json").succeeded().out())
          .contains("\"function\": \"addThem\"", "\"calls\": 5,");
      assertThat(server.stats().requests()).isEqualTo(5);
    }
  }

  @Test
  void anotherCallsReplyFailsTheRun() {
    List<byte[]> requests = new ArrayList<>();
    try (Server server =
        serve(
            bytes ->
                Mono.fromRunnable(() -> requests.add(bytes))
                    .then(Mono.fromSupplier(() -> requests.get(0))))) {
      Run run = bench(server, "--warmup 0 --duration 1m");
      assertThat(run.status()).isEqualTo(1);
      assertThat(run.out()).isEmpty();
      assertThat(run.err()).contains("wrong reply, of 32 bytes, after 1 right");
    }
  }

  @Test
  void aFailedCallFailsTheRun() {
    try (Server server = serve(bytes -> Mono.error(DeviceCallException.withStatus(3, "no")))) {
      Run run = bench(server, "--in-flight 8");
      assertThat(run.status()).isEqualTo(1);
      assertThat(run.err()).contains("status 3");
    }
  }

  private static Server serve(Function<byte[], Mono<byte[]>> echo) {
    return Server.bind("local://bench", Service.builder().handle(BuiltIns.ECHO, echo).build())
        .block();
  }

  private static Run bench(Server server, String options) {
    return Run.line("bench " + server.address() + "?timeout=1m " + options);
  }
}
