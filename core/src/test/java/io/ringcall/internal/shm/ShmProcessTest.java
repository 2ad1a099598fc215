package io.ringcall.internal.shm;

import static io.ringcall.internal.shm.RingLinkCases.HELLO;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.ringcall.client.Device;
import io.ringcall.contract.Ends;
import io.ringcall.internal.link.LinkProbe;
import io.ringcall.internal.link.LinkRig;
import io.ringcall.server.Server;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.net.BindException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.publisher.Mono;

/** {@code shm://} with its service in another JVM. */
@Tag("faults")
class ShmProcessTest {
  private static final String READY = "ready";
  private static final int WARM_UP_FRAMES = 50_000;

  private final LinkRig rig = new LinkRig();
  private final List<Process> children = new ArrayList<>();

  @TempDir(factory = ShortTempDir.class)
  Path dir;

  @TempDir Path logs;

  @AfterEach
  void stopAll() throws Exception {
    for (Process child : children) {
      child.destroyForcibly().waitFor();
    }
    rig.close();
  }

  @Test
  void aKilledServiceIsNoticedAndItsFilesAreReclaimed() throws Exception {
    Process child = start(List.of(), address("s"), address("other"));
    assertThat(firstLine(child)).isEqualTo(READY);
    assertThatThrownBy(() -> rig.listen(address("s"))).isInstanceOf(BindException.class);
    LinkProbe caller = rig.connect(address("s"));
    caller.assertEchoes(HELLO);

    try (RawCaller halfway = new RawCaller(dir, "other")) {
      Path rings = halfway.attach();
      child.destroyForcibly().waitFor();
      assertThat(rings).exists();
    }

    assertThat(caller.awaitClosed()).hasMessageContaining("its process ended");
    rig.echoAt(address("s"));
    assertThat(dir.toFile().list()).containsExactlyInAnyOrder("s.ringcall", "s.ringcall-lock");
    rig.connect(address("s")).assertEchoes(HELLO);
  }

  @Test
  void mappingAndUnmappingNeedNoFlagAndPrintNoWarning() throws Exception {
    Process child = start(List.of(), address("s"));
    assertThat(firstLine(child)).isEqualTo(READY);
    rig.connect(address("s")).assertEchoes(HELLO);

    child.getOutputStream().close();

    assertThat(child.waitFor()).isZero();
    assertThat(Files.readString(errors())).doesNotContain("WARNING");
    assertThat(dir).isEmptyDirectory();
  }

  @Test
  void otherServersInThisJvmDoNotCostANameItsLock() throws Exception {
    rig.echoAt(address("s"));
    assertThatThrownBy(() -> rig.listen(address("s"))).isInstanceOf(BindException.class);
    rig.listen(address("other")).close();

    assertThat(firstLine(start(List.of(), address("s")))).contains("already in use");
    rig.connect(address("s")).assertEchoes(HELLO);
  }

  @Test
  void ringsThatDoNotFitAreRefusedWithPathAndSizesAndLeaveNoFile() throws Exception {
    // A limit on file size fails the same write that a full file system does.
    List<String> limited = List.of("sh", "-c", "ulimit -f 400 && exec \"$@\"", "sh");
    assertThat(firstLine(start(limited, address("s")))).isEqualTo(READY);

    assertThatThrownBy(() -> rig.connect(address("s") + "&slot-size=64KiB"))
        .isInstanceOf(IOException.class)
        .hasMessageContainingAll("656128 bytes", dir.toString(), "are free");

    assertThat(dir.toFile().list()).containsExactlyInAnyOrder("s.ringcall", "s.ringcall-lock");
    rig.connect(address("s")).assertEchoes(HELLO);
  }

  @ParameterizedTest
  @ValueSource(strings = {"sleep", "spin"})
  void aTruncatedFileCostsOnlyItsOwnLink(String idle) throws Exception {
    assertThat(firstLine(start(List.of(), address("s") + "&idle=" + idle))).isEqualTo(READY);
    LinkProbe bystander = rig.connect(address("s"));
    // Compiled code reports a fault later than the interpreter does.
    for (int i = 0; i < WARM_UP_FRAMES; i++) {
      bystander.send(HELLO);
    }
    for (int i = 0; i < WARM_UP_FRAMES; i++) {
      bystander.take();
    }

    try (RawCaller vandal = new RawCaller(dir, "s");
        RandomAccessFile rings = new RandomAccessFile(vandal.attach().toFile(), "rw")) {
      rings.setLength(0);
      vandal.setup.send(ShmHandshake.MAPPED, 0, 0);

      assertThat(vandal.socket.read(ByteBuffer.allocate(1))).isEqualTo(-1);
    }
    bystander.assertEchoes(HELLO);
  }

  // The JVM may report the fault late or never, so it is the server's own time limit that is sure.
  @Test
  void aFileTruncatedWhileInUseEndsItsConnectionAndTheServerGoesOn() throws Exception {
    Process server = start(List.of(), RealService.class, address("s") + "&handshake-timeout=3s");
    assertThat(firstLine(server)).isEqualTo(READY);

    try (Device bystander = Device.at(address("s") + "&timeout=90s")) {
      Mono<Integer> call = bystander.call(Ends.SAME, 1).retry(3);
      Ends.expect(call, 1);
      try (RawCaller vandal = new RawCaller(dir, "s")) {
        Path file = vandal.attach();
        try (RandomAccessFile rings = new RandomAccessFile(file.toFile(), "rw")) {
          vandal.setup.send(ShmHandshake.MAPPED, 0, 0);
          LinkRig.patiently().until(() -> Files.notExists(file));
          Ends.expect(call.repeat(100).last(), 1);
          rings.setLength(0);
        }
        Ends.expect(call.repeat(100).last(), 1);
        assertThat(vandal.socket.read(ByteBuffer.allocate(1))).isEqualTo(-1);
      }
      Ends.expect(call, 1);
    }
  }

  private Path errors() {
    return logs.resolve("stderr");
  }

  private String address(String name) {
    return "shm://" + name + "?dir=" + dir;
  }

  private Process start(List<String> launcher, String... addresses) throws IOException {
    return start(launcher, EchoService.class, addresses);
  }

  private Process start(List<String> launcher, Class<?> main, String... addresses)
      throws IOException {
    List<String> command = new ArrayList<>(launcher);
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of("-XX:+UseSerialGC", "-XX:-UsePerfData", "-cp"));
    command.addAll(List.of(System.getProperty("java.class.path"), main.getName()));
    command.addAll(List.of(addresses));
    Process child = new ProcessBuilder(command).redirectError(errors().toFile()).start();
    children.add(child);
    return child;
  }

  private static String firstLine(Process child) throws IOException {
    BufferedReader output = child.inputReader(UTF_8);
    return output.readLine();
  }

  /** Serves at one address until its input ends. */
  static final class RealService {
    public static void main(String[] address) throws IOException {
      try (Server server = Server.bind(address[0], Ends.basics().build()).block()) {
        System.out.println(READY);
        System.in.readAllBytes();
      }
    }
  }

  /** Echoes on each address until its input ends. */
  static final class EchoService {
    public static void main(String[] addresses) throws Exception {
      try (LinkRig rig = new LinkRig()) {
        for (String address : addresses) {
          rig.echoAt(address);
        }
        System.out.println(READY);
        System.in.readAllBytes();
      } catch (BindException e) {
        System.out.println(e.getMessage());
      }
    }
  }
}
