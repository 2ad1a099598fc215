package io.ringcall.system.cudaq;

import static org.assertj.core.api.Assertions.assertThat;

import io.ringcall.Codec;
import io.ringcall.DeviceCallException.Reason;
import io.ringcall.DeviceFunction;
import io.ringcall.Options;
import io.ringcall.client.Device;
import io.ringcall.contract.Ends;
import io.ringcall.examples.cudaq.Calculator;
import io.ringcall.examples.cudaq.Kernel;
import io.ringcall.server.IncomingCall;
import io.ringcall.server.Server;
import io.ringcall.server.ServerInterceptor;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;

/** Both ends of udp://, against a peer with CUDA-Q's habits. */
class UdpPeerTest extends Ends {
  private static final String PATIENT = "--timeout-ms=90000 ";

  @TempDir static Path folder;
  private static Path program;

  @BeforeAll
  static void compile() throws Exception {
    program = CudaqPeer.compile(folder);
  }

  @Test
  void itsSuitePassesAgainstOurService() throws Exception {
    try (CudaqPeer caller = call(calculators(), PATIENT + "--slots=2 --slot-size=256 suite=200")) {
      assertThat(caller.finish()).containsExactly("PASS suite=200");
    }
  }

  @Test
  void overlappingCallersAreKeptApart() throws Exception {
    Sinks.Empty<Void> bothCalling = Sinks.empty();
    Server server =
        track(
            serverAt("udp://127.0.0.1:0", "")
                .interceptor(
                    new ServerInterceptor() {
                      @Override
                      public <R> Flux<R> intercept(IncomingCall call, Flux<R> next) {
                        return bothCalling.asMono().thenMany(next);
                      }
                    })
                .bind(caller -> Calculator.newService())
                .block(PATIENCE));
    try (CudaqPeer one = call(server, PATIENT + "suite=1000");
        CudaqPeer other = call(server, PATIENT + "suite=1001")) {
      until(() -> server.stats().runningCalls() == 2);
      bothCalling.tryEmitEmpty().orThrow();
      assertThat(one.finish()).containsExactly("PASS suite=1000");
      assertThat(other.finish()).containsExactly("PASS suite=1001");
    }
    assertThat(server.stats().connections()).isEqualTo(2);
  }

  @Test
  void anUnknownFunctionDoesNotStallOurService() throws Exception {
    try (CudaqPeer caller = call(calculators(), PATIENT + "missing::4 suite=10")) {
      assertThat(caller.finish()).containsExactly("missing status=6 result=", "PASS suite=10");
    }
  }

  @Test
  void aLostRequestGetsNoFillerAndTheRestRunOnce() throws Exception {
    Server server = calculators();
    try (CudaqPeer caller =
        call(server, "--timeout-ms=200 --drop-request=0 3*addThem:1300000017000000:4")) {
      // It matches by position, so each later reply lands a slot early.
      assertThat(caller.finish()).hasSize(3).noneMatch(line -> line.contains("status=0"));
    }
    until(() -> server.stats().requests() >= 2);
    assertThat(server.stats().requests()).isEqualTo(2);
  }

  @Test
  void theExampleRunsAgainstItsService() throws Exception {
    try (CudaqPeer service = peer("serve udp --seconds=120 --slots=128 --slot-size=256")) {
      String output =
          Kernel.run(
              "--cudaq-device-call=udp",
              "--cudaq-device-call-timeout-ms=90000",
              "udp-host=127.0.0.1",
              "udp-port=" + service.await("READY port="));
      assertThat(output).isEqualTo("19 + 23 = 42, 1 + ... + 100 = 5050, over udp");
      assertThat(service.stop()).isEqualTo("dispatched=102 total=5050");
    }
  }

  @Test
  void aLostReplyFailsOneCallAndNoOther() throws Exception {
    try (CudaqPeer service = peer("serve udp --seconds=120 --drop-reply=2")) {
      Calculator calculator =
          ready(deviceAt(addressOf(service), "slots=8")).proxy(Calculator.class);
      Flux<Integer> sums =
          Flux.range(0, 200).flatMapSequential(i -> calculator.addThem(i, 0).onErrorReturn(-1));
      expect(sums.collectList(), IntStream.range(0, 200).mapToObj(i -> i == 2 ? -1 : i).toList());
      assertThat(service.stop()).startsWith("dispatched=200 ");
    }
  }

  // Its ring is full behind the held reply, so it reads no more, and the rest wait in its socket.
  @ParameterizedTest
  @CsvSource({"1024, 256", "256, 700", "64, 4096", "16, 65000"})
  void ourCallerDoesNotOverflowTheSocketOfAServiceThatPauses(int slots, int slotSize)
      throws Exception {
    DeviceFunction<byte[], byte[]> increment =
        DeviceFunction.of("rpc_increment", Codec.bytes(), Codec.bytes());
    try (CudaqPeer service =
        peer("serve udp --seconds=120 --slots=2 --delay-reply=0:200 --slot-size=" + slotSize)) {
      Device device =
          ready(deviceAt(addressOf(service), "slots=" + slots + "&slot-size=" + slotSize));
      byte[] wholeSlot = new byte[slotSize - 24];
      expect(
          Flux.range(0, 2 * slots)
              .flatMap(i -> device.call(increment, wholeSlot), slots + 1)
              .count(),
          2L * slots);
      assertThat(service.stop()).startsWith("dispatched=" + 2 * slots + " ");
    }
  }

  @Test
  void aTimeoutWithNoAnswerEverHintsAtTheUsualCauses() throws Exception {
    AtomicLong clock = new AtomicLong();
    try (CudaqPeer service = peer("serve udp --seconds=120")) {
      Options options = Options.builder().clock(clock::get).liveness(Duration.ofSeconds(1)).build();
      Device device = ready(Device.builder(addressOf(service)).options(options));
      Mono<Integer> unknown = Mono.fromFuture(device.call(SAME, 1).toFuture());
      // The loop takes commands in order, so after this one the call has been sent.
      Mono.fromRunnable(() -> {}).subscribeOn(device.scheduler()).block(PATIENCE);
      clock.addAndGet(Duration.ofSeconds(6).toNanos());
      expectFailure(unknown, Reason.TIMEOUT, true, "geometry", "unknown function");
      clock.addAndGet(Duration.ofSeconds(6).toNanos());
    }
  }

  private Server calculators() {
    return track(
        serverAt("udp://127.0.0.1:0", "").bind(caller -> Calculator.newService()).block(PATIENCE));
  }

  private static CudaqPeer call(Server server, String arguments) throws IOException {
    return peer("call udp --port=" + server.address().replaceAll(".*:", "") + " " + arguments);
  }

  private static String addressOf(CudaqPeer service) throws IOException {
    return "udp://127.0.0.1:" + service.await("READY port=");
  }

  private static CudaqPeer peer(String arguments) throws IOException {
    return new CudaqPeer(program, folder, arguments);
  }
}
