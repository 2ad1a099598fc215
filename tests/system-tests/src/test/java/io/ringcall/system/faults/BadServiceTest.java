package io.ringcall.system.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.ringcall.DeviceCallException.Reason;
import io.ringcall.DeviceFunction;
import io.ringcall.client.Device;
import io.ringcall.contract.Gate;
import io.ringcall.contract.Logged;
import io.ringcall.internal.wire.NativeFrame;
import io.ringcall.server.Server;
import io.ringcall.server.Service;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** A caller meets a service that does not keep to the protocol, or to its manners. */
class BadServiceTest extends FaultCase {
  @ParameterizedTest
  @EnumSource(names = {"TCP", "PLAIN_TCP", "UDP"})
  void aReplyFromTheLastLapIsCountedAndNeverDelivered(Carrier carrier) throws IOException {
    try (MockService service = new MockService(carrier)) {
      Device device = deviceFor(carrier, service.address(), "slots=4");
      List<Integer> ids = new ArrayList<>();
      for (int n = 0; n < 12; n++) {
        CompletableFuture<Integer> call = device.call(SAME, n).toFuture();
        ids.add(service.receive().id());
        if (n >= 4) {
          service.reply(ids.get(n - 4), n - 4);
        }
        service.reply(ids.get(n), n);
        expect(Mono.fromFuture(call), n);
      }
      assertThat(device.stats().staleReplies()).isEqualTo(8);
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"PLAIN_TCP", "UDP"})
  void aRequestThatIsNeverAnsweredCostsOneCall(Carrier carrier) throws IOException {
    try (MockService service = new MockService(carrier)) {
      Device device = dial(carrier, service.address(), "");
      failure(Reason.TIMEOUT, true, "unknown function").accept(timeOutInFlight(device));
      assertThat(service.receive().argument()).isEqualTo(1);

      CompletableFuture<Integer> next = device.call(SAME, 2).toFuture();
      service.reply(service.receive().id(), 2);
      expect(Mono.fromFuture(next), 2);
      await().untilAsserted(() -> assertAllHome(device.stats()));
      assertThat(device.stats().reconnections()).isZero();
    }
  }

  @Test
  void aHugeLengthInAReplyAllocatesNothing() throws IOException {
    Child caller = site.puppet();
    for (Carrier carrier : List.of(Carrier.TCP, Carrier.PLAIN_TCP, Carrier.UDP)) {
      try (MockService service = new MockService(carrier)) {
        Background.run("mock", () -> service.announceReply(service.receive().id(), 1 << 30));

        assertThat(caller.ask("attempt " + site.forCaller(carrier, service.address(), PATIENT)))
            .contains("1073741824", carrier.isNative() ? "max-message" : "slot-size");
      }
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"TCP", "TLS", "SHM"})
  void aSetUpThatStallsIsEndedAndItsStepIsNamed(Carrier carrier) throws IOException {
    boolean shm = carrier == Carrier.SHM;
    try (ServerSocketChannel listener =
        ServerSocketChannel.open(shm ? StandardProtocolFamily.UNIX : StandardProtocolFamily.INET)) {
      listener.bind(
          shm
              ? UnixDomainSocketAddress.of(site.shmFolder().resolve("mock.ringcall"))
              : new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
      String address =
          listener.getLocalAddress() instanceof InetSocketAddress bound
              ? carrier + "://127.0.0.1:" + bound.getPort()
              : "shm://mock";
      // The start of a TLS record, or of a native frame.
      byte[] half = carrier == Carrier.TLS ? new byte[] {22, 3} : new byte[] {NativeFrame.MARK, 40};
      AtomicInteger givenUp = new AtomicInteger();
      Background.run("mock", () -> stallEveryCaller(listener, half, givenUp));

      Device device = deviceFor(carrier, address, "handshake-timeout=200ms");
      Mono<Integer> call = device.withTimeout(Duration.ofMillis(20)).call(SAME, 1);
      String step = shm ? "offer its rings" : carrier == Carrier.TLS ? "TLS" : "native handshake";
      until(() -> givenUp.get() >= 2);
      await()
          .untilAsserted(
              () -> expectFailure(call, Reason.TIMEOUT, false, "handshake-timeout", step));
    }
  }

  /** Says nothing to one caller and half a message to the next, and waits for each to close. */
  private static void stallEveryCaller(
      ServerSocketChannel listener, byte[] half, AtomicInteger givenUp) {
    while (listener.isOpen()) {
      try (SocketChannel caller = listener.accept()) {
        caller.write(ByteBuffer.wrap(half, 0, givenUp.get() % 2 * half.length));
        Channels.newInputStream(caller).transferTo(OutputStream.nullOutputStream());
      } catch (IOException reset) {
        // The caller has closed all the same.
      }
      givenUp.incrementAndGet();
    }
  }

  @ParameterizedTest
  @MethodSource("io.ringcall.system.faults.Carrier#available")
  void aHandlerThatHoldsTheLoopIsReportedByName(Carrier carrier) {
    CountDownLatch reported = new CountDownLatch(1);
    DeviceFunction<Integer, Integer> sleepy = intFunction("sleepyOn" + carrier.name());
    Service service =
        Service.builder()
            .handleNow(
                sleepy,
                n -> {
                  hold(reported);
                  return n;
                })
            .build();
    Server server = serveHere(carrier, service, "loop=" + sleepy.name());

    try (Logged log = new Logged()) {
      CompletableFuture<Integer> call =
          dial(carrier, server.address(), "").call(sleepy, 1).toFuture();
      assertThat(log.await(sleepy.name() + " has held")).contains("handleBlocking", "\tat ");
      reported.countDown();
      expect(Mono.fromFuture(call), 1);
    }
  }

  @Test
  void idsWrapRoundWhileOneCallStaysOpen() {
    Gate gate = new Gate();
    Server server = serveHere(Carrier.LOCAL, basics().handle(HELD, gate::handle).build(), "");
    Device device = dial(Carrier.LOCAL, server.address(), "slots=2");
    CompletableFuture<Integer> open = device.call(HELD, -1).toFuture();

    // A slot's ids pass 2^31 after 32,768 calls, and 2^32 after twice as many.
    Flux<Integer> wrong =
        Flux.range(0, 70_000).concatMap(n -> device.call(SAME, n).filter(got -> !got.equals(n)));
    expect(wrong);
    gate.open();
    expect(Mono.fromFuture(open), -1);
    assertThat(device.stats().staleReplies()).isZero();
  }
}
