package io.ringcall.system.cudaq;

import static org.assertj.core.api.Assertions.assertThat;

import io.ringcall.Codec;
import io.ringcall.DeviceFunction;
import io.ringcall.contract.Ends;
import io.ringcall.contract.Logged;
import io.ringcall.examples.cudaq.Calculator;
import io.ringcall.examples.cudaq.Kernel;
import io.ringcall.server.Server;
import io.ringcall.server.Service;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** In the Soft-RoCE guest, where callers use rxe0 and services rxe1. */
@Tag("softroce")
class CpuRoceChannelTest extends Ends {
  private static final String RESULTS = "19 + 23 = 42, 1 + ... + 100 = 5050, over ";
  private static final String PATIENT = "--cudaq-device-call-timeout-ms=90000";

  @TempDir Path folder;

  @Test
  void theExampleRunsOverCpuRoce() {
    Server server = bind("cpu-roce", "&slots=2&slot-size=256", Calculator.newService());
    assertThat(
            Kernel.run(
                "--cudaq-device-call=cpu_roce",
                PATIENT,
                "ib-device=rxe0",
                "local-ip=192.0.2.1",
                "rendezvous-host=127.0.0.1",
                "rendezvous-port=" + server.address().replaceAll(".*:", "")))
        .isEqualTo(RESULTS + "cpu-roce");
  }

  @Test
  void theExampleRunsOverARoceAddress() {
    Server server = bind("roce", "", Calculator.newService());
    assertThat(Kernel.run("--cudaq-device-call=" + server.address() + "?ib-device=rxe0", PATIENT))
        .isEqualTo(RESULTS + "roce");
  }

  @Test
  void anFpgaMeetsAWarmServerThatHasCountedNothing() throws Exception {
    AtomicInteger runs = new AtomicInteger();
    Service service =
        Service.builder()
            .handleNow(
                DeviceFunction.of("rpc_increment", Codec.bytes(), Codec.bytes()),
                bytes -> {
                  runs.incrementAndGet();
                  for (int i = 0; i < bytes.length; i++) {
                    bytes[i]++;
                  }
                  return bytes;
                })
            .build();
    Path handoff = folder.resolve("handoff");
    try (Logged logged = new Logged();
        CudaqPeer fpga = fpga(handoff)) {
      String peer = "&peer-ip=192.0.2.1&remote-qp=" + fpga.await("FPGA qp=");
      Server server = bind("cpu-roce", peer, service);
      assertThat(logged.containing("FPGA")).as("it warmed up over RDMA").isEmpty();
      assertThat(server.stats().requests()).isZero();
      assertThat(runs).hasValue(0);

      Files.writeString(
          handoff,
          String.join(
              "\n",
              "QP Number: 0x" + Integer.toHexString(server.stats().queuePair().orElseThrow()),
              "RKey: " + server.stats().remoteKey().orElseThrow(),
              ""));
      assertThat(fpga.finish()).endsWith("PASS sent=200 good=200 bad=0 missing=0");
      assertThat(server.stats().overruns()).isZero();
      assertThat(runs).hasValue(200);
    }
  }

  // Three laps, slowly enough that an emulator's own pauses overrun nothing.
  private CudaqPeer fpga(Path handoff) throws IOException {
    return new CudaqPeer(
        Path.of(System.getProperty("ringcall.cudaq-peer")),
        folder,
        "fpga --device=rxe0 --local-ip=192.0.2.1 --peer-ip=192.0.2.2 --frames=200"
            + " --interval-us=20000 --seconds=150 --timeout-ms=60000 --handoff="
            + handoff);
  }

  private Server bind(String scheme, String options, Service service) {
    return track(
        serverAt(scheme + "://127.0.0.1:0", "ib-device=rxe1" + options)
            .bind(service)
            .block(PATIENCE));
  }
}
