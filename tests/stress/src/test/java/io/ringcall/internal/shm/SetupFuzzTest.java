package io.ringcall.internal.shm;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.code_intelligence.jazzer.junit.FuzzTest;
import io.ringcall.Codec;
import io.ringcall.DeviceFunction;
import io.ringcall.client.Device;
import io.ringcall.internal.wire.Body;
import io.ringcall.internal.wire.NativeFrame;
import io.ringcall.internal.wire.Status;
import io.ringcall.server.Server;
import io.ringcall.server.Service;
import io.ringcall.stress.rig.Logs;
import java.io.IOException;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.provider.MethodSource;

/** A caller writes anything to a real server's socket, and leaves no admission or file behind. */
@SuppressWarnings("ByteBufferBackingArray") // Body.allocate wraps a whole array.
class SetupFuzzTest {
  private static final DeviceFunction<byte[], byte[]> ECHO =
      DeviceFunction.of("echo", Codec.bytes(), Codec.bytes());
  private static final int FRAME = NativeFrame.HEADER_LENGTH;

  private static ServiceFiles files;
  private static Server server;
  private static Device healthy;

  @BeforeAll
  static void start() throws IOException {
    // Not the system's temporary folder, which on macOS is too long for a socket's path.
    files = new ServiceFiles(Files.createTempDirectory(Path.of("/tmp"), "fuzz"), "fuzz");
    String address = "shm://fuzz?idle=sleep&timeout=1m&liveness=1m&dir=" + files.folder();
    server = Server.bind(address, Service.builder().handleNow(ECHO, b -> b).build()).block();
    healthy = Device.at(address);
    healthy.ready().block();
  }

  @AfterAll
  static void stop() throws IOException {
    healthy.close();
    server.close();
    // It cannot be deleted while it holds a ring's file.
    await().atMost(Duration.ofMinutes(1)).until(files.folder().toFile()::delete);
  }

  @MethodSource("setUps")
  @FuzzTest
  void shmSetUp(byte[] bytes) throws IOException {
    try (Logs logs = new Logs();
        SocketChannel socket = SocketChannel.open(UnixDomainSocketAddress.of(files.socket()))) {
      talk(socket, bytes);
      assertThat(healthy.call(ECHO, bytes).block()).isEqualTo(bytes);
      assertThat(healthy.stats().reconnections()).isZero();
      await()
          .atMost(Duration.ofMinutes(1))
          .pollInSameThread()
          .pollInterval(Duration.ofNanos(1000))
          .until(() -> server.stats().connections() == 1);
    }
  }

  /** Waits for the offer after a frame that asks for one, and at last for the server to hang up. */
  private static void talk(SocketChannel socket, byte[] bytes) throws IOException {
    ByteBuffer heard = Body.allocate(FRAME);
    int first = Math.min(bytes.length, FRAME);
    ByteBuffer opening = Body.allocate(FRAME).put(0, bytes, 0, first);
    try {
      socket.write(ByteBuffer.wrap(bytes, 0, first));
      if (first == FRAME && NativeFrame.length(opening, 0) == FRAME) {
        socket.read(heard);
      }
      socket.write(ByteBuffer.wrap(bytes, first, bytes.length - first));
      socket.shutdownOutput();
      while (socket.read(heard) >= 0) {
        heard.clear();
      }
    } catch (IOException hungUpFirst) {
      assertThat(socket.isOpen()).as("%s", hungUpFirst).isTrue();
    }
  }

  static Stream<byte[]> setUps() {
    return Stream.of(
        setUp(ShmHandshake.ATTACH, RingLayout.VERSION, 2048, ShmHandshake.MAPPED),
        setUp(ShmHandshake.ATTACH, RingLayout.VERSION, Integer.MAX_VALUE, ShmHandshake.ATTACH),
        setUp(ShmHandshake.ATTACH, RingLayout.VERSION, -1, ShmHandshake.MAPPED),
        setUp(ShmHandshake.ATTACH, RingLayout.VERSION + 1, 2048, ShmHandshake.MAPPED),
        setUp(ShmHandshake.MAPPED, RingLayout.VERSION, 0, ShmHandshake.MAPPED),
        NativeFrame.reject(Status.DENIED, "a frame with a body").array());
  }

  /** Two frames, and a byte of the doorbell. */
  private static byte[] setUp(int type, int version, int slotSize, int nextType) {
    ByteBuffer bytes = Body.allocate(2 * FRAME + 1);
    NativeFrame.putHeader(bytes, 0, FRAME, type, version, slotSize, 0);
    NativeFrame.putHeader(bytes, FRAME, FRAME, nextType, RingLayout.VERSION, 0, 0);
    return bytes.array();
  }
}
