package io.ringcall.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * The commands on real verbs, against the C peer: callers on rxe0, services on rxe1. A JVM starts
 * slowly in the guest, so only one command is a process.
 */
@Tag("softroce")
class SoftRoceTest {
  private static final String CALLER = " --device=rxe0 --local-ip=192.0.2.1 ";
  private static final String SERVICE = " --device=rxe1 --local-ip=192.0.2.2 ";
  private static final String READY = "CPU_ROCE_DAEMON_READY port=(\\d+) roce_ip=192.0.2.2";

  @Test
  void thePeerPassesItsSuiteAgainstServe() throws IOException {
    try (Run service =
        Run.line("serve cpu-roce://127.0.0.1:0?ib-device=rxe1&handshake-timeout=1m")) {
      String port = service.awaitLine("listening on cpu-roce://127.0.0.1:(\\d+)");
      assertThat(peerCalls(port, "suite=1000 rpc_increment:00ff:2"))
          .contains("rpc_increment status=0 result=0100");
    }
  }

  @Test
  void callGetsRightAnswersFromThePeerOverManyLaps() throws IOException {
    try (Run service = peer("serve roce" + SERVICE + "--seconds=150")) {
      String address = "cpu-roce://127.0.0.1:" + service.awaitLine("READY port=(\\d+)");
      String options = "?ib-device=rxe0&timeout=1m&handshake-timeout=1m&first-call-delay=2s";
      assertThat(Run.line("call " + address + options + " addThem 19 23 --repeat 500").lines())
          .hasSize(500)
          .containsOnly("42");
      assertThat(service.stop().succeeded().out()).contains("DONE dispatched=500 ");
    }
  }

  @Test
  void theDaemonListensOnItsTwoAddressesUntilSigterm() throws IOException {
    try (Run daemon =
        Run.childJvm(
            "cudaq-daemon"
                + SERVICE
                + "--rendezvous-port=0 --num-pages=64 --page-size=384 --payload-size=16 --timeout=150")) {
      String port = daemon.awaitLine(READY);
      peerCalls(port, "suite=100");
      assertThat(peerCalls(port, "--host=192.0.2.2 accumulate:01:0 addThem:1300000017000000:4"))
          .contains("addThem status=0 result=2a000000");
      assertThatThrownBy(
              () -> new Socket(InetAddress.getByName("192.0.2.1"), Integer.parseInt(port)).close())
          .isInstanceOf(ConnectException.class);
      // The suite makes 3 x 100 calls and two sums.
      assertThat(daemon.stop().succeeded().out()).endsWith("Packets dispatched: 304\n");
    }
  }

  @Test
  void theDaemonsTimeRunsFromTheFirstConnection() throws IOException {
    try (Run daemon = Run.line("cudaq-daemon" + SERVICE + "--timeout=1")) {
      peerCalls(daemon.awaitLine(READY), "sleep:1");
      assertThat(daemon.lines()).endsWith("Packets dispatched: 0");
    }
  }

  @Test
  void theDaemonAnswersAnFpga(@TempDir Path folder) throws IOException {
    Path handoff = folder.resolve("handoff");
    try (Run fpga =
            peer(
                "fpga"
                    + CALLER
                    + "--peer-ip=192.0.2.2 --frames=200 --interval-us=20000 --seconds=150 --timeout-ms=30000 --handoff="
                    + handoff);
        Run daemon =
            Run.line(
                "cudaq-daemon --qp_config=hsb_fpga"
                    + SERVICE
                    + "--peer-ip=192.0.2.1 --remote-qp="
                    + fpga.awaitLine("FPGA qp=(\\d+)"))) {
      daemon.awaitLine("  Buffer Addr: (0x0)");
      assertThat(daemon.out())
          .matches(
              """
              transport=cpu_roce qp_config=hsb_fpga peer_ip=192.0.2.1 qp=(0x\\p{XDigit}+) rkey=(\\d+) buffer_addr=0x0
              === Bridge Ready ===
                QP Number: \\1
                RKey: \\2
                Buffer Addr: 0x0
              """);
      Files.move(Files.writeString(folder.resolve("whole"), daemon.out()), handoff);
      assertThat(fpga.succeeded().out()).contains("PASS");
      assertThat(daemon.stop().lines()).endsWith("Packets dispatched: 200", "Overruns: 0");
    }
  }

  @Test
  void theDemoUsesRdma() {
    assertThat(Run.line("demo --millis 10").lines())
        .anyMatch(line -> line.matches("roce:// +addThem\\(19, 23\\) = 42 .*"))
        .anyMatch(line -> line.matches("cpu-roce:// +addThem\\(19, 23\\) = 42 .*"));
  }

  @Test
  void theDoctorSeesEveryDevice() {
    assertThat(Run.line("doctor --require-rdma").succeeded().out())
        .contains("rxe0 port 1", "rxe1 port 1", "1=192.0.2.2", "MTU 4096", "no limit")
        .contains(
            "RoCE; it carries roce://, rdma://, cpu-roce://",
            "iWARP; it carries rdma://",
            "[198.51.100.2]")
        .doesNotContain("ip address add");
  }

  private static String peerCalls(String port, String steps) throws IOException {
    try (Run caller =
        peer("call roce" + CALLER + "--timeout-ms=30000 --port=" + port + " " + steps)) {
      return caller.succeeded().out();
    }
  }

  private static Run peer(String words) throws IOException {
    List<String> command = new ArrayList<>(List.of(words.split(" ", -1)));
    command.add(0, System.getProperty("ringcall.cudaq-peer"));
    return Run.process(new ProcessBuilder(command));
  }
}
