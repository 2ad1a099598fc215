package io.ringcall.system.faults;

import static io.ringcall.contract.Store.contentOf;
import static io.ringcall.system.faults.SharedBufferFaultTest.lend;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.ringcall.SharedBuffer;
import io.ringcall.client.Device;
import io.ringcall.contract.Store;
import io.ringcall.contract.Store.Api;
import io.ringcall.server.Server;
import java.io.IOException;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Nobody can truncate a buffer's file, and servers in other containers still reach it in place. */
class SealedBufferTest extends FaultCase {
  private static final int SIZE = 1 << 20;
  private static final String NO_SEALS = "-Dringcall.jni.dir=/absent";
  private static final List<String> CONTAINER =
      List.of("unshare", "--map-root-user", "--pid", "--kill-child", "--mount-proc");

  @Test
  void noDescriptorAtEitherEndCanTruncateABufferUnderItsHandler() throws IOException {
    Child service = site.start(BufferPuppet.class);
    Device device = dial(Carrier.SHM, serveIn(service, Carrier.SHM, ""), "");
    try (SharedBuffer buffer = device.allocate(SIZE)) {
      Store.set(buffer.bytes(), (byte) 7, SIZE);
      lend(service, device.proxy(Api.class), buffer);

      for (long process : List.of(ProcessHandle.current().pid(), service.pid())) {
        assertThat(bufferDescriptorsOf(process))
            .isNotEmpty()
            .allSatisfy(descriptor -> assertThatIOException().isThrownBy(() -> cut(descriptor)));
      }

      assertThat(site.shmFiles("-buffer")).isEmpty();
      assertThat(service.ask("sum")).isEqualTo(Long.toString(Store.sumOf(buffer.bytes())));
      device.close();
    }
  }

  @Test
  void everyServerInAnotherContainerWritesInPlaceEvenIfItStartsLater() throws Exception {
    String address = Site.freeAddress(Carrier.SHM);
    Device device = deviceFor(Carrier.SHM, address, "");
    try (SharedBuffer buffer = device.allocate(2 * SIZE)) {
      Child first = inContainer();
      first.serve(site.forServer(Carrier.SHM, address, PATIENT));
      Child second = inContainer();
      Device other = dial(Carrier.SHM, serveIn(second, Carrier.SHM, ""), "");
      lend(first, device.proxy(Api.class), buffer.slice(0, SIZE));
      lend(second, other.proxy(Api.class), buffer.slice(SIZE, SIZE));

      first.ask("fill");
      second.ask("fill");

      assertThat(contentOf(buffer)).containsOnly(9);
      device.close();
      other.close();
    }
    until(() -> site.shmFiles("-lender").isEmpty());
  }

  @Test
  void aSocketThatWasRemovedIsBackForTheNextConnection() throws Exception {
    String address = Site.freeAddress(Carrier.SHM);
    Device device = deviceFor(Carrier.SHM, address, "");
    try (SharedBuffer buffer = device.allocate(SIZE)) {
      Files.delete(site.shmFiles("-lender").get(0));
      Child service = inContainer();
      service.serve(site.forServer(Carrier.SHM, address, PATIENT));
      lend(service, device.proxy(Api.class), buffer);

      service.ask("fill");

      assertThat(contentOf(buffer)).containsOnly(9);
      device.close();
    }
  }

  @Test
  void aFrozenCallerKeepsItsSocketAndHoldsUpNoConnection() {
    Server server = serveHere(Carrier.SHM, new Store().service(), "");
    Child caller = site.start(BufferPuppet.class);
    caller.ask("allocate " + site.forCaller(Carrier.SHM, server.address(), PATIENT));
    caller.freeze();

    List<Device> devices =
        Stream.generate(() -> dial(Carrier.SHM, server.address(), "")).limit(200).toList();

    // The end of each has the server look for the sockets of dead callers.
    devices.forEach(Device::close);

    expect(dial(Carrier.SHM, server.address(), "").call(SAME, 1), 1);
    assertThat(site.shmFiles("-lender")).hasSize(1);
  }

  @Test
  void aBufferThatIsNotSealedIsCopiedFromAnotherContainer() throws Exception {
    Child service = inContainer();
    Child caller = site.start(BufferPuppet.class, NO_SEALS);

    caller.ask("lend " + site.forCaller(Carrier.SHM, serveIn(service, Carrier.SHM, ""), PATIENT));
    until(() -> service.ask("views").equals("1"));
    for (Path descriptor : bufferDescriptorsOf(caller.pid())) {
      cut(descriptor);
    }

    assertThat(service.ask("sum")).isEqualTo(Long.toString(Store.sumOf(ByteBuffer.allocate(SIZE))));
    assertThat(service.log()).contains("its bytes are copied", "ringcall-jni");
    assertThat(caller.log()).contains("cannot be sealed", "-Dringcall.jni.dir");
  }

  @Test
  void aNeighbourNeedsNoLibraryToReachASealedBuffer() {
    Child service = site.start(BufferPuppet.class, NO_SEALS);
    Device device = dial(Carrier.SHM, serveIn(service, Carrier.SHM, ""), "");
    try (SharedBuffer buffer = device.allocate(SIZE)) {
      lend(service, device.proxy(Api.class), buffer);

      service.ask("fill");

      assertThat(contentOf(buffer)).containsOnly(9);
      device.close();
    }
  }

  @Test
  void aNeighboursBufferThatIsNotSealedIsSharedInPlaceAndHasNoName() throws IOException {
    Store store = new Store();
    Server server = serveHere(Carrier.SHM, store.service(), "");
    Child caller = site.start(BufferPuppet.class, NO_SEALS);

    caller.ask("lend " + site.forCaller(Carrier.SHM, server.address(), PATIENT));
    until(() -> store.views.size() == 1);
    Store.set(store.views.get(0), (byte) 9, SIZE);

    assertThat(Files.readAllBytes(bufferDescriptorsOf(caller.pid()).get(0))).containsOnly(9);
    assertThat(site.shmFiles("-buffer")).isEmpty();
  }

  @Test
  void theSocketGivesNothingForAWrongSecret() throws IOException {
    Device device = deviceFor(Carrier.SHM, Site.freeAddress(Carrier.SHM), "");
    try (SharedBuffer buffer = device.allocate(SIZE)) {
      Path socket = site.shmFiles("-lender").get(0);
      long owner = HexFormat.fromHexDigitsToLong(socket.getFileName().toString(), 0, 16);
      try (SocketChannel asker = SocketChannel.open(UnixDomainSocketAddress.of(socket))) {
        asker.write(ByteBuffer.allocate(16).order(ByteOrder.LITTLE_ENDIAN).putLong(0, owner));

        assertThat(asker.read(ByteBuffer.allocate(1))).isEqualTo(-1);
      }
    }
  }

  @Test
  void theSocketDropsAnAskerThatSendsNoKey() throws IOException {
    Device device = deviceFor(Carrier.SHM, Site.freeAddress(Carrier.SHM), "");
    try (SharedBuffer buffer = device.allocate(SIZE);
        SocketChannel asker =
            SocketChannel.open(UnixDomainSocketAddress.of(site.shmFiles("-lender").get(0)))) {
      assertThat(asker.read(ByteBuffer.allocate(1))).isEqualTo(-1);
    }
  }

  private Child inContainer() throws Exception {
    List<String> trial = Stream.concat(CONTAINER.stream(), Stream.of("true")).toList();
    assumeTrue(new ProcessBuilder(trial).start().waitFor() == 0, "namespaces are forbidden here");
    return site.start(CONTAINER, BufferPuppet.class);
  }

  private static void cut(Path descriptor) throws IOException {
    try (FileChannel file = FileChannel.open(descriptor, WRITE)) {
      file.truncate(0);
    }
  }

  private static List<Path> bufferDescriptorsOf(long process) throws IOException {
    try (Stream<Path> descriptors = Files.list(Path.of("/proc/" + process + "/fd"))) {
      return descriptors.filter(SealedBufferTest::isBuffer).toList();
    }
  }

  private static boolean isBuffer(Path descriptor) {
    try {
      return Files.readSymbolicLink(descriptor).toString().contains(".ringcall-buffer");
    } catch (IOException closed) {
      return false;
    }
  }
}
