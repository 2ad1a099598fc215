package io.ringcall.examples.cudaq;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.ringcall.DeviceCallException;
import io.ringcall.DeviceCallException.Reason;
import io.ringcall.client.Device;
import io.ringcall.cudaq.WorkerPool;
import io.ringcall.server.Server;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.publisher.Flux;
import reactor.test.StepVerifier;

/** One program, answered by handlers, by workers and by the dispatcher. */
class DecodingKernelTest {
  // A repetition code corrects the errors that flip fewer than half of its qubits.
  private static final String RESULTS =
      "decoder 0 corrects 4 of 8 errors; decoder 1 corrects 64 of 128 errors";
  private static final String HOST_DISPATCH = "--cudaq-device-call=host-dispatch";
  private static final String PATIENT = "--cudaq-device-call-timeout-ms=90000";

  @Test
  void handlers() {
    assertThat(DecodingKernel.run(HOST_DISPATCH, PATIENT)).isEqualTo(RESULTS);
  }

  @ParameterizedTest
  @ValueSource(strings = {"host", "cuda"})
  void workers(String build) throws IOException {
    assumeBuilt(build);
    assertThat(Program.run("-Dworkers=" + build, DecodingKernel.class, HOST_DISPATCH))
        .endsWith(RESULTS);
  }

  @Test
  void theDispatcher() {
    assumeBuilt("host");
    assertThat(DecodingKernel.run("--cudaq-device-call=gpu-dispatch", PATIENT)).isEqualTo(RESULTS);
  }

  @Test
  void workersBesideHandlersInAnotherProcess() throws IOException {
    assumeBuilt("host");
    try (Program server =
        new Program("-Dworkers=host", CalculatorServer.class, "udp://127.0.0.1:0")) {
      String channel = "--cudaq-device-call=" + server.await("listening on ");
      assertThat(DecodingKernel.run(channel, PATIENT)).isEqualTo(RESULTS);
      assertThat(Kernel.run(channel, PATIENT)).startsWith("19 + 23 = 42");
    }
  }

  @Test
  void workersGiveTheHandlersAnswerToEverySyndrome() {
    assumeBuilt("host");
    try (WorkerPool pool =
            WorkerPool.start(List.of(new NativeWorker(0, 3), new NativeWorker(1, 7)));
        Server server = Server.bind("tcp://127.0.0.1:0?timeout=90s", pool.service()).block();
        Device device = Device.at(server.address() + "?timeout=90s")) {
      Decoders workers = device.proxy(Decoders.class);
      assertThat(workers.decode(0, 0b11).block()).isEqualTo(0b010);
      assertThat(workers.decode(1, 0b11).block()).isEqualTo(0b10);
      assertThat(workers.decode(1, 0b10).block()).isEqualTo(0b11);
      assertThat(decodeAll(workers)).isEqualTo(decodeAll(new RepetitionCodes()));
      StepVerifier.create(workers.decode(2, 0))
          .verifyErrorMatches(
              error -> ((DeviceCallException) error).reason() == Reason.BAD_ARGUMENTS);
    }
  }

  private static List<Long> decodeAll(Decoders decoders) {
    return Flux.range(0, 4096)
        .flatMapSequential(i -> decoders.decode(i % 2, i / 2))
        .collectList()
        .block();
  }

  private static void assumeBuilt(String build) {
    assumeTrue(new NativeLibrary("workers", build).wasBuilt(), "there is no compiler for " + build);
  }
}
