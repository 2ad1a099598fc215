package io.ringcall.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.ringcall.Codec;
import io.ringcall.DeviceCallException;
import io.ringcall.DeviceCallException.Reason;
import io.ringcall.DeviceFunction;
import io.ringcall.client.Device;
import io.ringcall.server.Server;
import io.ringcall.server.Service;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;
import reactor.test.StepVerifier;
import reactor.util.retry.Retry;

/**
 * What holds on every transport that carries the native dialect: all that it inherits, and large
 * messages, streams and replicas.
 */
public abstract class NativeContract extends SharedBufferContract {
  private static final int SLOT = 2048 - 24;
  private static final int MAX_MESSAGE = 4 << 20;
  private static final DeviceFunction<Integer, byte[]> MAKE =
      DeviceFunction.of("make", Codec.of(Integer.class), Codec.bytes());
  private static final DeviceFunction<Integer, Integer> COUNT = intFunction("count");

  public interface Feed {
    Flux<String> words(String sentence);
  }

  @Test
  void carriesMessagesUpToTheLimitAndRefusesOneByteMore() {
    Server server = serve(basics().handleNow(MAKE, Ends::bytes).build(), "");
    Device device = connect(server, "");

    for (int length : new int[] {0, SLOT, SLOT + 1, 65_536, 65_537, MAX_MESSAGE}) {
      byte[] message = bytes(length);
      assertThat(Arrays.mismatch(device.call(ECHO, message).block(PATIENCE), message))
          .isEqualTo(-1);
    }
    long requests = server.stats().requests();
    String[] sizes = {"4194305", "4194304", "max-message"};
    expectFailure(device.call(ECHO, bytes(MAX_MESSAGE + 1)), Reason.TOO_LARGE, false, sizes);
    assertThat(server.stats().requests()).isEqualTo(requests);
    expectFailure(device.call(MAKE, MAX_MESSAGE + 1), Reason.TOO_LARGE, true, sizes);
    expect(device.call(SAME, 1), 1);
  }

  @Test
  void obeysTheLowerOfTheTwoLimits() {
    Device device = connect(serve(basics().build(), "max-message=100"), "");

    assertThat(device.call(ECHO, bytes(100)).block(PATIENCE)).isEqualTo(bytes(100));
    expectFailure(device.call(ECHO, bytes(101)), Reason.TOO_LARGE, false, "101", "100");
  }

  @Test
  void letsASmallCallPassALargeOne() {
    Device device = pair(basics().build(), "");
    Mono<String> large = device.call(ECHO, bytes(1 << 20)).thenReturn("large");
    Mono<String> small = device.call(SAME, 1).thenReturn("small");

    expect(Flux.merge(large, small).subscribeOn(device.scheduler()), "small", "large");
  }

  @Test
  void makesLargeRequestsWaitForMemoryWithoutDeadlock() {
    AtomicInteger running = new AtomicInteger();
    DeviceFunction<byte[], Integer> hash =
        DeviceFunction.of("hash", Codec.bytes(), Codec.of(Integer.class));
    Service service =
        basics()
            .handle(
                hash,
                bytes -> gate.handle(running.incrementAndGet()).thenReturn(Arrays.hashCode(bytes)))
            .build();
    Server server = serve(service, "max-message=100KiB&message-budget=128KiB");
    List<Device> devices = List.of(connect(server, ""), connect(server, ""));
    CompletableFuture<List<Boolean>> matches =
        Flux.range(0, 24)
            .flatMap(
                i -> {
                  byte[] message = bytes((i % 3 == 0 ? 90_000 : 50_000) + i);
                  return devices
                      .get(i % 2)
                      .call(hash, message)
                      .map(got -> got == Arrays.hashCode(message));
                })
            .collectList()
            .toFuture();

    gate.awaitArrivals(1);
    until(() -> server.stats().runningCalls() == 24);
    expect(devices.get(0).call(SAME, 1), 1);
    assertThat(server.stats().heldBytes()).isLessThanOrEqualTo(128 * 1024);
    assertThat(running.get()).isLessThanOrEqualTo(2);
    gate.open();
    assertThat(matches.join()).hasSize(24).containsOnly(true);
  }

  @Test
  void holdsHandlersBackRatherThanDropLargeResults() {
    Service service = basics().handleNow(MAKE, Ends::bytes).build();
    Device device = connect(serve(service, "max-message=100KiB&message-budget=128KiB"), "");

    expect(Flux.range(0, 20).flatMap(i -> device.call(MAKE, 100_000)).count(), 20L);
  }

  @Test
  void freesTheMemoryOfCancelledLargeRequests() {
    Server server = serve(basics().build(), "");
    Device device = connect(server, "slots=2");

    for (int i = 0; i < 20; i++) {
      Disposable call = device.call(ECHO, bytes(i % 2 == 0 ? 40_000 : 200_000)).subscribe();
      expect(device.call(SAME, i), i);
      call.dispose();
    }
    await().untilAsserted(() -> assertAllHome(device.stats()));
    until(() -> server.stats().heldBytes() == 0);
    assertThat(device.stats().reconnections()).isZero();
  }

  @Test
  void streamsThroughAProxy() {
    Feed feed = sentence -> Flux.fromArray(sentence.split(" ", -1));
    Feed remote = pair(Service.of(Feed.class, feed), "").proxy(Feed.class);
    String large = "x".repeat(100_000);

    expect(remote.words("one two three"), "one", "two", "three");
    expect(remote.words("one " + large + " two " + large), "one", large, "two", large);
  }

  @Test
  void cancelsAStreamInTheMiddleOfALargeItem() {
    DeviceFunction<Integer, byte[]> blobs =
        DeviceFunction.of("blobs", Codec.of(Integer.class), Codec.bytes());
    Service service =
        basics().handleStream(blobs, n -> Flux.just(bytes(1), bytes(n), bytes(n))).build();
    Device device = pair(service, "");

    for (int i = 0; i < 3; i++) {
      expect(device.stream(blobs, 500_000).next().map(first -> first.length), 1);
      assertThat(device.call(ECHO, bytes(5000)).block(PATIENCE)).isEqualTo(bytes(5000));
    }
    assertThat(device.stats().reconnections()).isZero();
  }

  @Test
  void passesDemandAndCancelToTheServicesFlux() {
    AtomicLong requested = new AtomicLong();
    AtomicInteger cancels = new AtomicInteger();
    Flux<Integer> source =
        Flux.range(0, 100).doOnRequest(requested::addAndGet).doOnCancel(cancels::incrementAndGet);
    Device device = pair(basics().handleStream(COUNT, n -> source).build(), "");

    StepVerifier.create(device.stream(COUNT, 0), 3)
        .expectNext(0, 1, 2)
        .then(() -> roundTrip(device))
        .then(() -> assertThat(requested).hasValue(3))
        .thenRequest(2)
        .expectNext(3, 4)
        .thenCancel()
        .verify(PATIENCE);
    until(() -> cancels.get() == 1);
    assertThat(requested).hasValue(5);
  }

  @Test
  void streamsFarBeyondItsWindowFromAnotherThread() {
    int count = manyCalls();
    Flux<Integer> source = Flux.range(0, count).subscribeOn(Schedulers.parallel());
    Device device =
        pair(basics().handleStream(COUNT, n -> n == 0 ? source : Flux.range(0, count)).build(), "");

    expect(device.stream(COUNT, 0).collectList(), upTo(count));
    expect(device.stream(COUNT, 1).collectList(), upTo(count));
  }

  @Test
  void deliversAStreamsErrorAfterItsItems() {
    Flux<Integer> failing =
        Flux.range(0, 3).concatWith(Mono.error(DeviceCallException.withStatus(5, "ran dry")));
    Device device = pair(basics().handleStream(COUNT, n -> failing).build(), "");

    StepVerifier.create(device.stream(COUNT, 0), 1)
        .expectNext(0)
        .thenRequest(2)
        .expectNext(1, 2)
        .expectErrorSatisfies(failure(Reason.HANDLER_FAILED, true, "ran dry"))
        .verify(PATIENCE);
  }

  @Test
  void keepsStreamsApartFromSlotsAndTheTimeout() {
    Service service =
        basics()
            .handle(HELD, n -> Mono.never())
            .handleStream(COUNT, n -> gate.handle(n).flux().startWith(-1))
            .build();
    Device device = pair(service, "slots=1&max-streams=3");
    Device hasty = device.withTimeout(Duration.ofMillis(500));
    List<CompletableFuture<List<Integer>>> streams =
        upTo(3).stream()
            .map(n -> hasty.stream(COUNT, n).retryWhen(whileUnsent()).collectList().toFuture())
            .toList();
    gate.awaitArrivals(3);

    expect(device.call(SAME, 1), 1);
    expectFailure(device.stream(COUNT, 4), Reason.OVERLOADED, false, "max-streams");
    assertThat(failureOf(hasty.call(HELD, 1)).reason()).isEqualTo(Reason.TIMEOUT);
    gate.open();
    upTo(3).forEach(n -> assertThat(streams.get(n).join()).containsExactly(-1, n));
  }

  @Test
  void aStalledSubscriberStallsOnlyItsOwnStream() {
    AtomicLong made = new AtomicLong();
    Service service =
        basics()
            .handleStream(COUNT, n -> Flux.range(0, n))
            .handleStream(
                HELD, n -> Flux.<Integer>generate(sink -> sink.next((int) made.getAndIncrement())))
            .build();
    Device device = pair(service, "");

    StepVerifier.create(device.stream(HELD, 0), 1)
        .expectNext(0)
        .then(
            () -> assertThat(device.stream(COUNT, 1000).count().toFuture().join()).isEqualTo(1000))
        .then(() -> roundTrip(device))
        .then(() -> assertThat(made).hasValue(1))
        .thenCancel()
        .verify(PATIENCE);
  }

  @Test
  void endsStreamsWhenTheGraceRunsOut() {
    Server server =
        serve(
            basics().handleStream(COUNT, n -> Flux.<Integer>never().startWith(n)).build(),
            "grace=20ms");

    StepVerifier.create(connect(server, "").stream(COUNT, 1))
        .expectNext(1)
        .then(() -> server.closeGracefully().subscribe())
        .expectErrorSatisfies(failure(Reason.UNAVAILABLE, true))
        .verify(PATIENCE);
  }

  @Test
  void failsNoCallWhileReplicasRestartInTurn() {
    AtomicInteger runs = new AtomicInteger();
    Service service =
        Service.builder()
            .handle(
                SAME,
                n ->
                    Mono.just(n)
                        .doOnNext(ran -> runs.incrementAndGet())
                        .publishOn(Schedulers.parallel()))
            .build();
    Server[] replicas = {serve(service, ""), serve(service, ""), serve(service, "")};
    List<String> addresses = Arrays.stream(replicas).map(Server::address).toList();
    Device device = ready(deviceAt(String.join(",", addresses), "slots=8"));
    CompletableFuture<Void> enough = new CompletableFuture<>();
    CompletableFuture<Long> answered =
        Flux.range(0, Integer.MAX_VALUE)
            .takeWhile(n -> !enough.isDone())
            .flatMap(n -> device.call(SAME, n).doOnNext(got -> assertThat(got).isEqualTo(n)), 32)
            .count()
            .toFuture();

    for (int i = 0; i < replicas.length; i++) {
      Server old = replicas[i];
      until(() -> old.stats().requests() > 20 || answered.isDone());
      old.closeGracefully().block(PATIENCE);
      Server fresh = track(serverAt(old.address(), "").bind(service).block(PATIENCE));
      until(() -> fresh.stats().requests() > 20 || answered.isDone());
    }
    enough.complete(null);
    assertThat(answered.join()).isEqualTo(runs.get());
  }

  private static Retry whileUnsent() {
    return Retry.max(100).filter(error -> !((DeviceCallException) error).mayHaveRun());
  }

  /** Everything that was sent before this has been dealt with after it. */
  private static void roundTrip(Device device) {
    assertThat(device.call(SAME, 1).toFuture().join()).isEqualTo(1);
  }
}
