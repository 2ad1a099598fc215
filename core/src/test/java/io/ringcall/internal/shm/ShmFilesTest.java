package io.ringcall.internal.shm;

import static io.ringcall.internal.link.LinkRig.patiently;
import static io.ringcall.internal.shm.RingLinkCases.HELLO;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.ringcall.DeviceCallException;
import io.ringcall.internal.link.LinkProbe;
import io.ringcall.internal.link.LinkRig;
import io.ringcall.internal.link.LinkRig.Served;
import io.ringcall.internal.wire.NativeFrame;
import java.io.IOException;
import java.net.ConnectException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The folder, the files and the set-up of {@code shm://}. */
class ShmFilesTest {
  private static final int STRANGER = 54321;

  private final LinkRig rig = new LinkRig();

  @TempDir(factory = ShortTempDir.class)
  Path dir;

  @AfterEach
  void closeRig() throws Exception {
    rig.close();
  }

  @Test
  void ringsHaveNoNameOnceMappedAndNothingOutlivesTheServer() throws Exception {
    Served served = rig.echoAt(address(""));
    rig.connect(address("")).assertEchoes(HELLO);
    assertThat(names()).containsExactlyInAnyOrder("s.ringcall", "s.ringcall-lock");

    served.close();

    assertThat(names()).isEmpty();
  }

  @Test
  void closingUnmapsAtBothEnds() throws Exception {
    Path maps = Path.of("/proc/self/maps");
    assumeTrue(Files.exists(maps));
    Served served = rig.listen(address(""));
    LinkProbe caller = rig.connect(address(""));
    LinkProbe service = served.nextLink();
    assertThat(Files.readAllLines(maps)).filteredOn(line -> line.contains(dir + "/")).hasSize(2);

    caller.close();
    service.awaitClosed();

    assertThat(Files.readString(maps)).doesNotContain(dir + "/");
  }

  @Test
  void filesArePrivateAndWhole() throws Exception {
    Path made = dir.resolve("a/b");
    rig.listen("shm://s?dir=" + made);

    try (RawCaller caller = new RawCaller(made, "s")) {
      Path rings = caller.attach();

      assertThat(rings).hasSize(RingLayout.of(2048).totalLength());
      assertThat(mode(made)).isEqualTo("rwx------");
      for (Path file :
          List.of(rings, made.resolve("s.ringcall"), made.resolve("s.ringcall-lock"))) {
        assertThat(mode(file)).isEqualTo("rw-------");
      }
    }
  }

  @Test
  void aGroupIsLetIn() throws Exception {
    Path made = dir.resolve("a");
    int group = isRoot() ? STRANGER : (int) Files.getAttribute(dir, "unix:gid");
    rig.listen("shm://s?dir=" + made + "&group=" + group);

    try (RawCaller caller = new RawCaller(made, "s")) {
      for (Path file : List.of(caller.attach(), made.resolve("s.ringcall"))) {
        assertThat(mode(file)).isEqualTo("rw-rw----");
        assertThat(Files.getAttribute(file, "unix:gid")).isEqualTo(group);
      }
      assertThat(mode(made)).isEqualTo("rwx--x--x");
    }
  }

  @Test
  void anUnknownGroupIsNamed() {
    assertThatThrownBy(() -> rig.listen(address("group=no-such-group")))
        .hasMessageContaining("option group cannot be 'no-such-group'");
    assertThat(names()).isEmpty();
  }

  @Test
  void aSocketPathThatIsTooLongIsExplainedAtBothEnds() {
    String address = "shm://s?dir=" + dir.resolve("d".repeat(100));

    assertThatThrownBy(() -> rig.listen(address)).hasMessageContainingAll("too long", "option dir");
    assertThatThrownBy(() -> rig.connect(address))
        .isInstanceOf(DeviceCallException.class)
        .hasMessageContaining("too long");
    assertThat(names()).isEmpty();
  }

  @Test
  void endsMeetInTheDefaultFolder() throws Exception {
    String address = "shm://test-" + Integer.toHexString(dir.hashCode());
    assertThatThrownBy(() -> rig.connect(address)).isInstanceOf(ConnectException.class);

    rig.echoAt(address);

    rig.connect(address).assertEchoes(HELLO);
  }

  @Test
  void theDefaultFolderMustBeOursAlone() throws Exception {
    Path folder = ServiceFolder.defaultIn(dir);

    Files.createSymbolicLink(folder, dir);
    assertThatThrownBy(() -> ServiceFolder.defaultIn(dir)).hasMessageContaining("symbolic link");

    Files.delete(folder);
    Files.createDirectory(folder);
    Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwxrwxrwx"));
    assertThatThrownBy(() -> ServiceFolder.defaultIn(dir)).hasMessageContaining("mode 777");
  }

  @Test
  void whatAnotherUserPlantedIsNotUsed() throws Exception {
    assumeTrue(isRoot(), "only root can give a file away");
    Path folder = Files.createDirectory(ServiceFolder.defaultIn(dir));
    Files.setAttribute(folder, "unix:uid", STRANGER);
    assertThatThrownBy(() -> ServiceFolder.defaultIn(dir))
        .hasMessageContaining("belongs to user 54321");

    Path link = Files.createSymbolicLink(dir.resolve("link"), folder);
    rig.listen("shm://s?dir=" + link.resolve("below")).close();
    Files.setAttribute(link, "unix:uid", STRANGER, LinkOption.NOFOLLOW_LINKS);
    assertThatThrownBy(() -> rig.listen("shm://s?dir=" + link.resolve("below")))
        .hasMessageContaining("is not followed");
  }

  @Test
  void aLinkInPlaceOfTheLockIsNotFollowed() throws Exception {
    Files.createSymbolicLink(dir.resolve("s.ringcall-lock"), dir.resolve("target"));

    assertThatThrownBy(() -> rig.listen(address(""))).hasMessageContaining("not a plain file");
    assertThat(names()).containsExactly("s.ringcall-lock");
  }

  @Test
  void aSetUpThatStallsIsEndedAndLeavesNothing() throws Exception {
    Served served = rig.listen(address("handshake-timeout=50ms"));

    try (RawCaller silent = new RawCaller(dir, "s")) {
      assertThat(silent.rejection()).hasMessageContaining("handshake-timeout");
    }

    patiently().until(() -> served.pendingAdmissions.get() == 0);
  }

  @Test
  void aCallerThatLeavesDuringSetUpLeavesNothing() throws Exception {
    Served served = rig.listen(address(""));
    Path rings;

    try (RawCaller caller = new RawCaller(dir, "s")) {
      rings = caller.attach();
      assertThat(rings).exists();
    }

    patiently().until(() -> served.pendingAdmissions.get() == 0 && !Files.exists(rings));
  }

  @ParameterizedTest
  @CsvSource({
    "24,128,2,2048,version 2",
    "24,128,1,63,minimum is 64",
    "24,128,1,-1,minimum is 64",
    "24,130,1,0,came in place of",
    "23,128,1,2048,does not speak",
    "16777215,128,1,2048,does not speak"
  })
  void aWrongSetUpIsToldWhy(int length, int type, int version, int slotSize, String reason)
      throws Exception {
    rig.echoAt(address(""));
    ByteBuffer frame = ByteBuffer.allocate(24).order(ByteOrder.LITTLE_ENDIAN);
    NativeFrame.putHeader(frame, 0, length, type, version, slotSize, 0);

    try (RawCaller caller = new RawCaller(dir, "s")) {
      caller.setup.send(frame);

      assertThat(caller.rejection())
          .isInstanceOf(DeviceCallException.class)
          .hasMessageContaining(reason);
    }
    rig.connect(address("")).assertEchoes(HELLO);
  }

  @ParameterizedTest
  @CsvSource({"4096,7,offered slot-size 4096", "2048,8,no such file", "2048,7,is not the file"})
  void aWrongOfferIsNotMapped(int slotSize, long token, String reason) throws Exception {
    ServiceFiles files = new ServiceFiles(dir, "s");
    Files.write(files.rings(7), new byte[100]);
    try (ServerSocketChannel service = ServerSocketChannel.open(StandardProtocolFamily.UNIX)) {
      service.bind(UnixDomainSocketAddress.of(files.socket()));
      CompletableFuture<LinkProbe> outcome = rig.dial(address(""), attempt -> {});
      try (SocketChannel socket = service.accept()) {
        new ShmHandshake(socket).send(ShmHandshake.OFFER, slotSize, token);

        assertThatThrownBy(outcome::join).hasMessageContaining(reason);
      }
    }
  }

  private String address(String options) {
    return "shm://s?dir=" + dir + "&" + options;
  }

  private String[] names() {
    return dir.toFile().list();
  }

  private boolean isRoot() throws IOException {
    return Files.getAttribute(dir, "unix:uid").equals(0);
  }

  private static String mode(Path path) throws IOException {
    return PosixFilePermissions.toString(Files.getPosixFilePermissions(path));
  }
}
