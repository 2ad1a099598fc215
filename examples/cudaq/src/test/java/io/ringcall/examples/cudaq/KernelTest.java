package io.ringcall.examples.cudaq;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.ringcall.Codec;
import io.ringcall.DeviceCallException;
import io.ringcall.DeviceFunction;
import io.ringcall.client.Device;
import io.ringcall.cudaq.DeviceRuntime;
import io.ringcall.server.Server;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import reactor.core.publisher.Flux;
import reactor.test.StepVerifier;

/** One compiled program, over every channel that needs no RDMA. */
class KernelTest {
  private static final String RESULTS = "19 + 23 = 42, 1 + ... + 100 = 5050, over ";
  private static final String PATIENT = "--cudaq-device-call-timeout-ms=90000";

  @Test
  void hostDispatch() {
    assertThat(Kernel.run("--cudaq-device-call=host-dispatch", PATIENT))
        .isEqualTo(RESULTS + "local");
  }

  @Test
  void sharedMemoryIsTheDefaultAndPrefersTheDispatcher() {
    String expected = RESULTS + (NativeDispatcher.wasBuilt() ? "gpu-dispatch" : "local");
    assertThat(Kernel.run("--cudaq-device-call", "shared-memory", PATIENT)).isEqualTo(expected);
    assertThat(Kernel.run(PATIENT)).isEqualTo(expected);
  }

  @Test
  void gpuDispatchOnAHostThread() {
    assumeTrue(NativeDispatcher.wasBuilt(), "there is no C compiler");
    assertThat(Kernel.run("--cudaq-device-call=gpu-dispatch", PATIENT))
        .isEqualTo(RESULTS + "gpu-dispatch");
  }

  @Test
  void theDispatcherKeepsAFullRingApartAndOutlivesBadCalls() {
    assumeTrue(NativeDispatcher.wasBuilt(), "there is no C compiler");
    try (DeviceRuntime runtime =
        DeviceRuntime.fromArgs(
            "--cudaq-device-call=gpu-dispatch", "--cudaq-device-call-slots=7", PATIENT)) {
      Device device = runtime.device(0);
      Calculator calculator = device.proxy(Calculator.class);
      StepVerifier.create(device.call(DeviceFunction.of("addThem", Codec.none(), Codec.bytes())))
          .verifyErrorMatches(error -> ((DeviceCallException) error).status() == 1);
      List<Integer> sums =
          Flux.range(0, 2000)
              .flatMapSequential(i -> calculator.noop().then(calculator.addThem(i, -2 * i)), 32)
              .collectList()
              .block();
      assertThat(sums).isEqualTo(IntStream.range(0, 2000).mapToObj(i -> -i).toList());
    }
  }

  @Test
  void gpuDispatchOnAResidentKernel() throws Exception {
    assumeTrue(Kernel.class.getResource("libdispatcher-cuda.so") != null, "there is no nvcc");
    String output =
        Program.run("-Ddispatcher=cuda", Kernel.class, "--cudaq-device-call=gpu-dispatch");
    assertThat(output).contains(RESULTS + "gpu-dispatch");
  }

  @Test
  void udp() {
    try (Server server = Server.bind("udp://127.0.0.1:0", Calculator.newService()).block()) {
      String port = server.address().substring(server.address().lastIndexOf(':') + 1);
      assertThat(
              Kernel.run(
                  "--cudaq-device-call=udp", "udp-host=127.0.0.1", "udp-port=" + port, PATIENT))
          .isEqualTo(RESULTS + "udp");
    }
  }

  @ParameterizedTest
  @CsvSource({
    "local://calculator, '', local",
    "shm://ringcall-example-PID, '', shm",
    "tcp://127.0.0.1:0, '', tcp",
    "tcp://127.0.0.1:0, ?dialect=plain, tcp",
    "udp://127.0.0.1:0, '', udp"
  })
  void anAddress(String address, String options, String transport) {
    String unique = address.replace("PID", Long.toString(ProcessHandle.current().pid()));
    try (Server server = Server.bind(unique, Calculator.newService()).block()) {
      assertThat(Kernel.run("--cudaq-device-call=" + server.address() + options, PATIENT))
          .isEqualTo(RESULTS + transport);
    }
  }
}
