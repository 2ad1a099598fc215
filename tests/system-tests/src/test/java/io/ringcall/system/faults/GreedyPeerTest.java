package io.ringcall.system.faults;

import static io.ringcall.system.faults.Exercises.CHUNKS;
import static io.ringcall.system.faults.Exercises.CHUNKS_LATER;
import static io.ringcall.system.faults.Exercises.COUNT;
import static io.ringcall.system.faults.Exercises.MAKE;
import static io.ringcall.system.faults.Exercises.MAKE_LATER;
import static org.assertj.core.api.Assertions.assertThat;

import io.ringcall.client.Device;
import io.ringcall.internal.wire.NativeFrame;
import io.ringcall.internal.wire.PlainFrame;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.SocketException;
import java.net.URI;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.publisher.Flux;

/**
 * One caller takes all that it can from a service with a heap of 64 MiB, which exits if that runs
 * out. Its liveness is long, so the other caller is served while the greedy one is still there.
 */
@Execution(ExecutionMode.SAME_THREAD)
class GreedyPeerTest extends FaultCase {
  private static final long TWICE_THE_BUDGET = 2 * (64L << 20) / 8;
  private static final long ONE_CONNECTIONS_SHARE = (64L << 20) / 8 / 4;
  private static final int LARGEST = RawSocket.MAX_MESSAGE;

  @AutoClose private static final Site HOME = new Site();
  private static Child service;

  @BeforeEach
  void startService() {
    if (service == null || !service.isAlive()) {
      service = HOME.puppet();
    }
  }

  @AfterEach
  void theServiceGetsItsMemoryBack() {
    until(() -> service.heldBytes() == 0 && service.runningCalls() == 0);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void asksForLargeResultsAndNeverReads(boolean fromAnotherThread) throws IOException {
    String address = serveIn(service, Carrier.TCP, "");
    try (RawSocket greedy = RawSocket.greet(address)) {
      // Smaller results could fill the last of the memory.
      int function = (fromAnotherThread ? MAKE_LATER : MAKE).id();
      int length = fromAnotherThread ? 128 << 10 : LARGEST;
      for (int slot = 0; slot < RawSocket.SLOTS; slot++) {
        greedy.send(request(slot, function, RawSocket.encode(length)));
      }
      // Once a connection has its share of the budget unsent, its other requests wait.
      until(() -> service.heldBytes() >= Math.max(length, ONE_CONNECTIONS_SHARE));
      until(() -> !fromAnotherThread || service.runningCalls() < RawSocket.SLOTS);
      anotherCallerIsServed(Carrier.TCP, address);
    }
  }

  @Test
  void sendsFullSlotsBehindResultsThatItNeverReads() throws IOException {
    String address = serveIn(service, Carrier.TCP, "");
    try (RawSocket greedy = RawSocket.greet(address)) {
      byte[] full = new byte[RawSocket.TERMS.slotSize() - RawSocket.HEADER];
      for (int slot = 0; slot < RawSocket.SLOTS; slot++) {
        greedy.send(
            slot < 8
                ? request(slot, MAKE.id(), RawSocket.encode(LARGEST))
                : request(slot, ECHO.id(), full));
      }
      until(() -> service.heldBytes() >= 2L * LARGEST);
      anotherCallerIsServed(Carrier.TCP, address);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void opensEveryStreamAndNeverReads(boolean fromAnotherThread) throws IOException {
    String address = serveIn(service, Carrier.TCP, "");
    try (RawSocket greedy = RawSocket.greet(address)) {
      int function = (fromAnotherThread ? CHUNKS_LATER : CHUNKS).id();
      byte[] length = RawSocket.encode(fromAnotherThread ? 4 << 10 : LARGEST);
      for (int stream = 0; stream < RawSocket.STREAMS; stream++) {
        int id = RawSocket.SLOTS + stream;
        greedy.send(
            RawSocket.nativeFrame(NativeFrame.REQUEST, id, function, Long.MAX_VALUE, length));
      }
      until(() -> service.runningCalls() == RawSocket.STREAMS);
      anotherCallerIsServed(Carrier.TCP, address);
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"TLS", "SHM"})
  void asksForLargeResultsAndThenItsLoopStops(Carrier carrier) {
    String address = serveIn(service, carrier, "");
    Device greedy = dial(carrier, address, "loop=greedy");
    CountDownLatch resume = new CountDownLatch(1);
    // The first reply holds the loop, by when the other requests have left.
    Flux.merge(
            greedy.call(SAME, 1).doOnNext(one -> hold(resume)),
            Flux.range(0, 100).flatMap(i -> greedy.call(MAKE, LARGEST)))
        .subscribeOn(greedy.scheduler())
        .onErrorComplete()
        .subscribe();
    try {
      until(() -> service.heldBytes() >= LARGEST);
      anotherCallerIsServed(carrier, address);
    } finally {
      resume.countDown();
      greedy.close();
    }
  }

  @Test
  void sendsPlainRequestsAndNeverReads() throws IOException {
    String address = serveIn(service, Carrier.PLAIN_TCP, "");
    ByteBuffer request =
        RawSocket.plainFrame(PlainFrame.REQUEST_MAGIC, 1, ECHO.id(), 360, new byte[360]);
    int moreThanTheHeap = (128 << 20) / request.capacity();
    AtomicInteger sent = new AtomicInteger();
    try (RawSocket greedy = RawSocket.connect(address)) {
      Background.run(
          "greedy",
          () -> {
            while (sent.incrementAndGet() < moreThanTheHeap) {
              greedy.send(request);
            }
          });
      AtomicInteger seen = new AtomicInteger();
      await()
          .pollInterval(Duration.ofMillis(300))
          .until(() -> sent.get() > 1000 && seen.getAndSet(sent.get()) == sent.get());

      anotherCallerIsServed(Carrier.TCP, address);
      assertThat(sent).hasValueLessThan(moreThanTheHeap);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {NativeFrame.EAGER_LIMIT, LARGEST})
  void announcesLargeRequestsAndSendsNone(int length) throws IOException {
    String address = serveIn(service, Carrier.TCP, "");
    try (RawSocket greedy = RawSocket.greet(address)) {
      for (int slot = 0; slot < RawSocket.SLOTS; slot++) {
        greedy.send(RawSocket.announcement(NativeFrame.REQUEST, slot, ECHO.id(), length));
      }
      until(() -> service.runningCalls() == RawSocket.SLOTS);
      anotherCallerIsServed(Carrier.TCP, address);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"has read nothing", "has sent no more of a large message"})
  void heartbeatsAloneDoNotKeepItsMemory(String complaint) throws IOException {
    String address = serveIn(service, Carrier.TCP, "liveness=1s");
    try (RawSocket greedy = RawSocket.greet(address)) {
      for (int slot = 0; slot < 16; slot++) {
        greedy.send(
            complaint.contains("read")
                ? request(slot, MAKE.id(), RawSocket.encode(LARGEST))
                : RawSocket.announcement(NativeFrame.REQUEST, slot, ECHO.id(), LARGEST));
      }
      ByteBuffer ping = RawSocket.nativeFrame(NativeFrame.PING, 0, 0, 0, new byte[0]);
      await()
          .pollInterval(Duration.ofMillis(20))
          .ignoreExceptionsInstanceOf(SocketException.class)
          .until(
              () -> {
                if (service.log().contains(complaint)) {
                  return true;
                }
                greedy.send(ping);
                return false;
              });
      until(() -> service.heldBytes() == 0);
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"TCP", "TLS", "SHM"})
  void aThousandConnectAndSayNothing(Carrier carrier) throws IOException {
    String address = serveIn(service, carrier, "");
    long others = service.connections();
    SocketAddress target =
        carrier == Carrier.SHM
            ? UnixDomainSocketAddress.of(
                site.shmFolder().resolve(URI.create(address).getHost() + ".ringcall"))
            : new InetSocketAddress(InetAddress.getLoopbackAddress(), RawSocket.portOf(address));
    List<SocketChannel> silent = new ArrayList<>();
    try {
      while (silent.size() < 1000) {
        silent.add(SocketChannel.open(target));
      }
      until(() -> service.connections() >= silent.size());
      anotherCallerIsServed(carrier, address);
    } finally {
      for (SocketChannel socket : silent) {
        socket.close();
      }
    }
    until(() -> service.connections() <= others + 1);
  }

  private static ByteBuffer request(int slot, int function, byte[] arguments) {
    return RawSocket.nativeFrame(NativeFrame.REQUEST, slot, function, RawSocket.AN_HOUR, arguments);
  }

  private void anotherCallerIsServed(Carrier carrier, String address) {
    Device other = dial(carrier, address, "timeout=30s");
    byte[] large = Exercises.pattern(1 << 20);

    for (int round = 0; round < 2; round++) {
      expect(other.callEach(SAME, Flux.range(0, 100)).count(), 100L);
      expect(other.stream(COUNT, 0).take(100).count(), 100L);
      expect(other.call(ECHO, large).map(got -> Arrays.equals(got, large)), true);
      assertThat(service.heldBytes()).isLessThanOrEqualTo(TWICE_THE_BUDGET);
    }
  }
}
