package io.ringcall.system.faults;

import static io.ringcall.system.faults.Exercises.COUNT;
import static io.ringcall.system.faults.Exercises.MAKE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.ringcall.DeviceCallException.Reason;
import io.ringcall.client.Device;
import io.ringcall.internal.wire.NativeFrame;
import io.ringcall.internal.wire.PlainFrame;
import io.ringcall.internal.wire.Status;
import io.ringcall.server.Server;
import io.ringcall.server.Service;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Each limit at its default, against a service with a heap of 64 MiB. */
@Execution(ExecutionMode.SAME_THREAD)
class LimitsTest extends FaultCase {
  private static final int MAX_CONNECTIONS = 1024;
  private static final int MAX_WAITING = 4096;

  @AutoClose private static final Site HOME = new Site();
  private static Child service;

  /** Each level has a longer type than the last. */
  public record Growing<T>(Growing<List<T>> next) {}

  public interface TooDeep {
    Mono<Void> take(Growing<String> endless);
  }

  /** As deep as its sender likes. */
  public record Tree(List<Tree> branches) {}

  public interface Forest {
    Mono<Void> plant(Tree tree);
  }

  @BeforeAll
  static void startService() {
    service = HOME.puppet();
  }

  @ParameterizedTest
  @MethodSource
  @Tag(Carrier.RDMA_TOO)
  void size(Carrier carrier) {
    Device device = dial(carrier, serveIn(service, carrier, ""), "max-message=16MiB");
    int limit = RawSocket.MAX_MESSAGE;
    byte[] largest = Exercises.pattern(limit);

    // On the quickest transport, more at once than the heap holds.
    int count = carrier == Carrier.TCP ? 20 : 1;
    expect(
        Flux.range(0, count)
            .flatMap(i -> device.call(ECHO, largest))
            .filter(got -> Arrays.equals(got, largest))
            .count(),
        (long) count);
    String[] facts = {"4194305", "4194304", "max-message"};
    expectFailure(device.call(ECHO, new byte[limit + 1]), Reason.TOO_LARGE, false, facts);
    expectFailure(device.call(MAKE, limit + 1), Reason.TOO_LARGE, true, facts);
  }

  @Test
  void sizeFromACallerThatDoesNotCheck() throws IOException {
    String address = serveIn(service, Carrier.TCP, "");
    try (RawSocket modern = RawSocket.greet(address);
        RawSocket plain = RawSocket.connect(address)) {
      modern.send(RawSocket.announcement(NativeFrame.REQUEST, 0, ECHO.id(), 1 << 30));
      ByteBuffer refusal = modern.receiveNative();
      assertThat(NativeFrame.code(refusal, 0)).isEqualTo(Status.ARGUMENTS_TOO_LARGE);
      assertThat(RawSocket.textOf(refusal)).contains("1073741824", "4194304", "max-message");

      plain.send(RawSocket.plainFrame(PlainFrame.REQUEST_MAGIC, 1, ECHO.id(), -1, new byte[0]));
      assertThat(PlainFrame.code(plain.receivePlain(), 0)).isEqualTo(Status.ARGUMENTS_TOO_LARGE);

      // The longest frame that a header can announce.
      modern.send(RawSocket.hello().putInt(0, 0xFFFFFF00 | (NativeFrame.MARK & 0xFF)));
      modern.awaitEnd();
    }
    expect(dial(Carrier.TCP, address, "").call(SAME, 1), 1);
  }

  @Test
  void nestingOfTypesAndOfValues() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Service.of(TooDeep.class, endless -> Mono.empty()))
        .withMessageContainingAll("take", "more than 100 deep");

    Tree deepest = new Tree(List.of());
    for (int depth = 1; depth < 256; depth++) {
      deepest = new Tree(List.of(deepest));
    }
    try (Server server =
        Server.bind("tcp://127.0.0.1:0", Service.of(Forest.class, tree -> Mono.empty())).block()) {
      Forest forest = dial(Carrier.TCP, server.address(), "").proxy(Forest.class);
      expectFailure(
          forest.plant(new Tree(List.of(deepest))),
          Reason.BAD_ARGUMENTS,
          false,
          "plant",
          "256 records deep");
      expect(forest.plant(deepest).thenReturn(1), 1);
    }
  }

  @Test
  void connections() throws IOException {
    String address = serveIn(service, Carrier.TCP, "");
    List<RawSocket> callers = new ArrayList<>();
    try {
      while (callers.size() < MAX_CONNECTIONS) {
        callers.add(RawSocket.greet(address));
      }
      Device late = deviceFor(Carrier.TCP, address, "");
      Mono<Integer> hasty = late.withTimeout(Duration.ofMillis(20)).call(SAME, 1);
      await()
          .untilAsserted(
              () -> expectFailure(hasty, Reason.TIMEOUT, false, "1024", "max-connections"));

      callers.get(0).close();
      expect(late.call(SAME, 2), 2);
    } finally {
      for (RawSocket caller : callers) {
        caller.close();
      }
    }
  }

  @ParameterizedTest
  @MethodSource
  @Tag(Carrier.RDMA_TOO)
  void waitingCalls(Carrier carrier) {
    Device device = dial(carrier, serveIn(service, carrier, ""), "");
    int admitted = device.stats().slots() + MAX_WAITING;
    CompletableFuture<Void> calls =
        Flux.range(0, admitted).flatMap(n -> device.call(HELD, n), admitted).then().toFuture();

    expectFailure(device.call(SAME, 1), Reason.OVERLOADED, false, "4096", "max-waiting");
    assertThat(calls).isNotDone();
    calls.cancel(true);
    device.close();
  }

  @ParameterizedTest
  @MethodSource
  @Tag(Carrier.RDMA_TOO)
  void streams(Carrier carrier) {
    Device device = dial(carrier, serveIn(service, carrier, ""), "");
    AtomicInteger open = new AtomicInteger();
    Flux<Integer> stalled =
        device.stream(COUNT, 0)
            .concatMap(first -> Mono.<Integer>never().doFirst(open::incrementAndGet));
    Disposable all = Flux.range(0, RawSocket.STREAMS).flatMap(i -> stalled, 4096).subscribe();
    until(() -> open.get() == RawSocket.STREAMS);

    expectFailure(device.stream(COUNT, 0), Reason.OVERLOADED, false, "1024", "max-streams");
    expect(device.call(SAME, 1), 1);
    all.dispose();
  }

  @Test
  void streamsFromACallerThatDoesNotCheck() throws IOException {
    int index = RawSocket.SLOTS + RawSocket.STREAMS;

    assertThat(rejectionOf(NativeFrame.REQUEST, index, RawSocket.encode(0)))
        .contains("1024 streams");
  }

  @Test
  void metadataFromACallerThatDoesNotCheck() throws IOException {
    int length = NativeFrame.MAX_METADATA_LENGTH + 1;

    assertThat(rejectionOf(NativeFrame.kind(NativeFrame.REQUEST, 0, length), 0, new byte[length]))
        .contains("metadata", "8193", "8192");
  }

  static List<Carrier> size() {
    return Carrier.rdmaOr(Carrier.TCP, Carrier.TLS, Carrier.SHM);
  }

  static List<Carrier> waitingCalls() {
    return Carrier.rdmaOr(Carrier.TCP, Carrier.PLAIN_TCP, Carrier.SHM, Carrier.UDP);
  }

  static List<Carrier> streams() {
    return Carrier.rdmaOr(Carrier.TCP, Carrier.SHM);
  }

  private String rejectionOf(int kind, int id, byte[] body) throws IOException {
    String address = serveIn(service, Carrier.TCP, "");
    Device bystander = dial(Carrier.TCP, address, "");
    try (RawSocket caller = RawSocket.greet(address)) {
      caller.send(RawSocket.nativeFrame(kind, id, COUNT.id(), RawSocket.AN_HOUR, body));
      ByteBuffer answer = caller.receiveNative();
      assertThat(NativeFrame.type(answer, 0)).isEqualTo(NativeFrame.REJECT);
      caller.awaitEnd();
      expect(bystander.call(SAME, 1), 1);
      return RawSocket.textOf(answer);
    }
  }
}
