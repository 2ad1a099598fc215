package io.ringcall.internal.flow;

import static org.assertj.core.api.Assertions.assertThat;

import io.ringcall.Codec;
import io.ringcall.DeviceCallException;
import io.ringcall.DeviceFunction;
import io.ringcall.Options;
import io.ringcall.client.Device;
import io.ringcall.contract.Ends;
import io.ringcall.contract.Gate;
import io.ringcall.server.Server;
import io.ringcall.server.Service;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;
import reactor.test.StepVerifier;

/** Work that finds the budget full waits, loses nothing, and holds up nothing smaller. */
class MemoryBudgetTest extends Ends {
  private static final int BULK = 200_000;
  private static final String TIGHT = "max-message=256KiB&message-budget=512KiB";
  private static final DeviceFunction<Integer, byte[]> MAKE =
      DeviceFunction.of("make", Codec.of(Integer.class), Codec.bytes());
  private static final DeviceFunction<Integer, byte[]> OTHER =
      DeviceFunction.of("other", Codec.of(Integer.class), Codec.bytes());
  private static final DeviceFunction<byte[], Integer> TAKE =
      DeviceFunction.of("take", Codec.bytes(), Codec.of(Integer.class));
  private static final DeviceFunction<byte[], Integer> WATCH =
      DeviceFunction.of("watch", Codec.bytes(), Codec.of(Integer.class));

  private final Gate gate = new Gate();
  private final AtomicInteger made = new AtomicInteger();

  @Test
  void manyCallersLargeResultsAndItemsAreAllDelivered() {
    Service service =
        basics()
            .handleNow(MAKE, this::make)
            .handleStream(OTHER, length -> Flux.range(0, 4).map(i -> make(length)))
            .build();
    Server server = serve(service, TIGHT + "&loops=2");
    List<Device> devices = Stream.generate(() -> connect(server, "")).limit(12).toList();

    expect(
        Flux.range(0, 48)
            .map(i -> devices.get(i % 12))
            .flatMap(device -> Flux.merge(device.call(MAKE, BULK), device.stream(OTHER, BULK)))
            .count(),
        48L * 5);
    assertThat(made).hasValue(48 * 5);
  }

  @Test
  void oneResultThatManyHandlersGiveAtOnceWaitsUnencoded() {
    byte[] cached = bytes(BULK);
    Device device =
        pair(basics().handle(MAKE, n -> gate.handle(n).thenReturn(cached)).build(), TIGHT);
    CompletableFuture<Long> results =
        Flux.range(0, 40).flatMap(n -> device.call(MAKE, n)).count().toFuture();

    gate.awaitArrivals(40);
    device.scheduler().schedule(gate::open);
    assertThat(results.join()).isEqualTo(40);
  }

  @Test
  void aFunctionKnownForBulkResultsRunsOnlyAsManyCallsAsThereIsMemoryFor() {
    Service service =
        basics()
            .handle(MAKE, n -> gate.handle(n).map(ignored -> make(BULK)))
            .handleNow(OTHER, Ends::bytes)
            .build();
    Server server = serve(service, TIGHT);
    Device device = connect(server, "");
    gate.release(-1);
    assertThat(device.call(MAKE, -1).block(PATIENCE)).hasSize(BULK);
    CompletableFuture<Long> results =
        Flux.range(0, 40).flatMap(n -> device.call(MAKE, n)).count().toFuture();

    until(() -> server.stats().runningCalls() == 40);
    assertThat(device.call(OTHER, 3000).block(PATIENCE)).hasSize(3000);
    assertThat(gate.arrivals()).containsExactly(-1, 0, 1);
    gate.open();
    assertThat(results.join()).isEqualTo(40);
  }

  @Test
  void aFunctionThatWaitsForMemoryHoldsUpNoOtherLargeCall() {
    Service service =
        basics()
            .handle(MAKE, n -> gate.handle(n).map(ignored -> make(BULK)))
            .handleNow(OTHER, Ends::bytes)
            .handleNow(TAKE, bytes -> bytes.length)
            .build();
    Device device = pair(service, TIGHT);
    gate.release(-1);
    expect(Flux.concat(device.call(MAKE, -1), device.call(OTHER, BULK)).count(), 2L);
    CompletableFuture<Long> polls =
        Flux.range(0, 4)
            .flatMap(n -> device.withTimeout(PATIENCE).call(MAKE, n))
            .count()
            .toFuture();
    gate.awaitArrivals(3);

    Device impatient = device.withTimeout(PATIENCE.dividedBy(9));
    expect(impatient.call(TAKE, new byte[BULK]), BULK);
    expect(impatient.call(OTHER, BULK).map(bytes -> bytes.length), BULK);
    gate.open();
    assertThat(polls.join()).isEqualTo(4);
  }

  @Test
  void aStreamOfSlowSmallCallsDoesNotStarveABulkOne() {
    Service service =
        basics()
            .handleNow(
                HELD,
                n -> {
                  LockSupport.parkNanos(2_000_000);
                  return made.incrementAndGet();
                })
            .handleNow(OTHER, length -> ByteBuffer.allocate(length).putInt(made.get()).array())
            .build();
    Device device = pair(service, "");
    expect(device.call(OTHER, BULK).map(bytes -> bytes.length), BULK);
    Flux<Integer> small = Flux.range(0, 300).flatMap(n -> device.call(HELD, n), 16).share();
    Mono<Integer> smallOnesBeforeBulk =
        small
            .elementAt(20)
            .then(device.call(OTHER, BULK))
            .map(bytes -> ByteBuffer.wrap(bytes).getInt());

    assertThat(smallOnesBeforeBulk.zipWith(small.count()).block(PATIENCE).getT1()).isLessThan(200);
  }

  @Test
  void anUploadMayBeFedByCallEachOnItsOwnDevice() {
    DeviceFunction.WithItems<Integer, byte[], Integer> count =
        intFunction("count").withItems(Codec.bytes());
    Service service =
        basics()
            .handleNow(MAKE, this::make)
            .handle(count, (n, items) -> items.count().map(Long::intValue))
            .build();
    Device device = pair(service, TIGHT);
    Flux<byte[]> downloads = device.callEach(MAKE, Mono.just(BULK).repeat(19));
    expect(device.call(count, 0, downloads), 20);

    // This one has all the memory that there is for results, and its subscriber takes no more.
    StepVerifier.create(downloads, 1)
        .expectNextCount(1)
        .then(() -> expect(device.call(count, 0, downloads), 20))
        .thenCancel()
        .verify(PATIENCE);
  }

  @Test
  void smallUpdatesAfterALargeSnapshotAreNotTakenForLargeOnes() {
    AtomicInteger asked = new AtomicInteger();
    Service service =
        basics()
            .handleStream(
                MAKE,
                n ->
                    n == BULK
                        ? Mono.just(make(BULK))
                        : gate.handle(n).map(this::make).doOnRequest(r -> asked.incrementAndGet()))
            .build();
    Device device = pair(service, TIGHT);
    expect(device.stream(MAKE, BULK).count(), 1L);
    CompletableFuture<Long> updates =
        Flux.range(1, 8).flatMap(n -> device.stream(MAKE, n)).count().toFuture();
    until(() -> asked.get() >= 8);

    device.scheduler().schedule(gate::open);
    assertThat(updates.join()).isEqualTo(8);
  }

  @Test
  void aResultOfAFewSlotsPassesABulkOne() {
    Device device = pair(basics().handleNow(MAKE, Ends::bytes).build(), "");
    Flux<byte[]> both = Flux.merge(device.call(MAKE, 2 << 20), device.call(MAKE, 3000));

    expect(both.subscribeOn(device.scheduler()).map(bytes -> bytes.length), 3000, 2 << 20);
  }

  @Test
  void anArgumentOfAFewSlotsPassesBulkOnesThatWaitForMemory() {
    Server server = serve(basics().handle(TAKE, bytes -> gate.handle(0)).build(), TIGHT);
    Device device = connect(server, "");
    CompletableFuture<Long> uploads =
        Flux.range(0, 8).flatMap(n -> device.call(TAKE, new byte[256 << 10])).count().toFuture();
    until(() -> server.stats().runningCalls() == 8);

    assertThat(device.call(ECHO, bytes(3000)).block(PATIENCE)).hasSize(3000);
    gate.open();
    assertThat(uploads.join()).isEqualTo(8);
  }

  @Test
  void quietStreamsHoldNoLargeCallUpAtEitherEnd() {
    Server server =
        serve(
            basics().handleStream(TAKE, bytes -> gate.handle(0)).build(),
            "max-message=512KiB&message-budget=512KiB");
    Device device = connect(server, "message-budget=128KiB");
    CompletableFuture<Long> streams =
        Flux.range(0, 8).flatMap(n -> device.stream(TAKE, new byte[30_000])).count().toFuture();
    gate.awaitArrivals(8);

    assertThat(device.call(ECHO, bytes(500_000)).block(PATIENCE)).hasSize(500_000);
    gate.open();
    assertThat(streams.join()).isEqualTo(8);
  }

  @Test
  void streamsWithBulkArgumentsWaitUnencoded() {
    Service service =
        basics()
            .handle(TAKE, bytes -> gate.handle(0))
            .handleStream(WATCH, bytes -> Mono.just(0))
            .build();
    // With no turn ever spent, each stream ends before the next argument needs its memory.
    Server server = serveOnAStoppedClock(service, "max-message=256KiB&message-budget=256KiB");
    CompletableFuture<Integer> hog = connect(server, "").call(TAKE, new byte[BULK]).toFuture();
    gate.awaitArrivals(1);
    Device device = connect(server, "message-budget=512KiB");
    CompletableFuture<Long> streams =
        Flux.range(0, 20).flatMap(n -> device.stream(WATCH, new byte[BULK])).count().toFuture();

    expect(device.call(SAME, 1), 1);
    assertThat(server.stats().runningCalls()).as("the hog, and the one encoded").isEqualTo(2);
    gate.open();
    assertThat(hog.join()).isZero();
    assertThat(streams.join()).isEqualTo(20);
  }

  @Test
  void sourcesOnOtherThreadsAreAskedForNoMoreThanThereIsMemoryFor() {
    Service service =
        basics()
            .handleStream(
                MAKE,
                count ->
                    Flux.range(0, count).map(i -> make(60_000)).subscribeOn(Schedulers.parallel()))
            .build();
    // On a clock that stands still, no source is ever taken for a quiet one.
    Server server = serveOnAStoppedClock(service, TIGHT);
    Device device = connect(server, "");
    expect(device.stream(MAKE, 1).count(), 1L);

    // Asked all at once, they would make twelve times what the budget holds, and most would fail.
    expect(Flux.range(0, 100).flatMap(n -> device.stream(MAKE, 4)).count(), 400L);
  }

  @Test
  void aSourceThatEmitsMoreThanAnyoneCanHoldFailsItsStreamAlone() {
    Service service =
        basics().handleStream(MAKE, n -> gate.handle(n).map(ignored -> make(BULK))).build();
    Device device = pair(service, TIGHT);
    CompletableFuture<List<String>> ends =
        Flux.range(0, 20)
            .flatMap(
                n ->
                    device.stream(MAKE, n)
                        .map(item -> "item")
                        .onErrorResume(
                            DeviceCallException.class, e -> Mono.just(e.reason() + " " + e.text())))
            .distinct()
            .collectList()
            .toFuture();
    gate.awaitArrivals(20);

    device.scheduler().schedule(gate::open);
    assertThat(ends.join())
        .hasSize(2)
        .contains("item")
        .anyMatch(end -> end.startsWith("OVERLOADED") && end.contains("message-budget"));
  }

  @Test
  void callEachKeepsItsUndeliveredResultsWithinTheBudget() {
    Device device = pair(basics().handleNow(MAKE, this::make).build(), TIGHT);
    assertThat(device.call(MAKE, BULK).block(PATIENCE)).hasSize(BULK);
    made.set(0);

    StepVerifier.create(device.callEach(MAKE, Mono.just(BULK).repeat(49)), 1)
        .expectNextCount(1)
        .then(() -> assertThat(device.call(SAME, 1).toFuture().join()).isEqualTo(1))
        .then(() -> assertThat(made).hasValueLessThanOrEqualTo(3))
        .thenRequest(49)
        .expectNextCount(49)
        .expectComplete()
        .verify(PATIENCE);
  }

  @Test
  void aPlainCallersRepliesThatWaitTheirTurnAreCounted() {
    Service service = basics().handle(HELD, gate::handle).handleNow(MAKE, this::make).build();
    Server server =
        track(
            serverAt("udp://127.0.0.1:0", "slot-size=8KiB&max-message=64KiB&message-budget=64KiB")
                .bind(service)
                .block(PATIENCE));
    Device device = connect(server, "slot-size=8KiB");
    CompletableFuture<Integer> first = device.call(HELD, 1).toFuture();
    CompletableFuture<List<String>> ends =
        Flux.range(0, 12)
            .flatMapSequential(
                n ->
                    device
                        .call(MAKE, 8000)
                        .map(bytes -> "ok")
                        .onErrorReturn(e -> !((DeviceCallException) e).mayHaveRun(), "not run"))
            .collectList()
            .toFuture();

    until(() -> server.stats().heldBytes() >= 5 * 8000);
    assertThat(server.stats().heldBytes()).isLessThan(64 << 10);
    gate.open();
    assertThat(first.join()).isEqualTo(1);
    assertThat(ends.join().stream().filter("ok"::equals)).hasSize(made.get());
  }

  private Server serveOnAStoppedClock(Service service, String query) {
    Options stopped = Options.builder().clock(() -> 0).build();
    return track(
        serverAt(listenAddress(), query + "&liveness=90s")
            .options(stopped)
            .bind(service)
            .block(PATIENCE));
  }

  private byte[] make(int length) {
    made.incrementAndGet();
    return new byte[length];
  }
}
