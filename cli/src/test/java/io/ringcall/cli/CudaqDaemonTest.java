package io.ringcall.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.ringcall.server.Server;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import picocli.CommandLine;

/** What needs no RDMA. {@link SoftRoceTest} has the rest. */
@Tag("rehearsal")
class CudaqDaemonTest {
  @Test
  void hasTheDefaultsOfCudaq() {
    CudaqDaemonCommand daemon = new CudaqDaemonCommand();
    assertThat(daemon.options().asMap())
        .isEqualTo(
            Map.of(
                "ib-device", "mlx5_0", "local-ip", "10.0.0.2", "slots", "64", "slot-size", "384"));
    assertThat(daemon.timeoutSeconds).isEqualTo(60);
  }

  @Test
  void takesTheFlagsOfTheBridge() {
    CudaqDaemonCommand daemon =
        CommandLine.populateCommand(
            new CudaqDaemonCommand(),
            "--qp_config=hsb_fpga",
            "--peer-ip=127.0.0.1",
            "--remote-qp=0x11",
            "--num-slots=8",
            "--slot-size=256",
            "--payload-size=24");
    assertThat(daemon.options().asMap())
        .containsAllEntriesOf(
            Map.of(
                "peer-ip",
                "127.0.0.1",
                "remote-qp",
                "0x11",
                "slots",
                "8",
                "slot-size",
                "256",
                "frame-size",
                "48"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          --num-pages=3        | --num-pages (--num-slots) cannot be 3: it takes a power of two
          --page-size=8        | --page-size (--slot-size) cannot be
          --payload-size=361   | 0 to 360
          --qp_config=other    | rendezvous or hsb_fpga
          --qp_config=hsb_fpga | --peer-ip
          --port=70000         | 0 to 65535
          --timeout=-1         | --timeout
          --unified            | --unified
          """)
  void aRefusalNamesTheFlag(String flag, String message) {
    assertThat(Run.line("cudaq-daemon --local-ip=127.0.0.1 " + flag).error(2)).contains(message);
  }

  @Test
  void aMissingDeviceIsAFailure() {
    assertThat(Run.line("cudaq-daemon --local-ip=127.0.0.1 --device=absent").error(1))
        .containsAnyOf("RDMA", "RoCE", "libibverbs");
  }

  @Test
  void answersShortArgumentsAsCudaqDoes() {
    DaemonFunctions functions = new DaemonFunctions();
    try (Server server = Server.bind("udp://127.0.0.1:0", functions.service()).block()) {
      String call = "call " + server.address() + "?timeout=1m ";
      assertThat(Run.line(call + "addThem --hex 13000000170000").error(1)).contains("status 1");
      assertThat(Run.line(call + "addThem --hex 1300000017000000ff").lines())
          .containsExactly("2a000000");
      Run.line(call + "accumulate --hex 01").succeeded();
      Run.line(call + "accumulate 7").succeeded();
      assertThat(Run.line(call + "sum --repeat 2").lines()).containsExactly("7", "7");
      Run.line(call + "missing").error(1);
      assertThat(functions.dispatched()).isEqualTo(6);
    }
  }
}
