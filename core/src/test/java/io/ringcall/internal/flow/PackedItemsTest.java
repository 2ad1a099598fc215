package io.ringcall.internal.flow;

import static org.assertj.core.api.Assertions.assertThat;

import io.ringcall.Codec;
import io.ringcall.DeviceCallException.Reason;
import io.ringcall.DeviceFunction;
import io.ringcall.Options;
import io.ringcall.client.Device;
import io.ringcall.contract.Ends;
import io.ringcall.server.Server;
import io.ringcall.server.Service;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.publisher.Flux;
import reactor.test.StepVerifier;

/** Tiny items are asked for in bursts and share frames, which no stream's user can tell. */
class PackedItemsTest extends Ends {
  private static final DeviceFunction<Integer, byte[]> BLOBS =
      DeviceFunction.of("blobs", Codec.of(Integer.class), Codec.bytes());
  private static final DeviceFunction<Integer, Integer> COUNT = intFunction("count");

  @ParameterizedTest
  @ValueSource(ints = {0, 300, 2_000, 2_024, 5_000, 100_000})
  void anItemOfAnySizeKeepsItsPlaceAmongTinyOnesInBothDirections(int length) {
    List<byte[]> items =
        IntStream.range(0, 600).mapToObj(i -> bytes(i % 199 == 150 ? length : i % 40)).toList();
    DeviceFunction.WithItems<Integer, byte[], byte[]> mirror = BLOBS.withItems(Codec.bytes());
    Service service =
        Service.builder()
            .handleStream(mirror, (n, in) -> in.collectList().flatMapIterable(all -> all))
            .build();

    Flux<byte[]> echoed = pair(service, "").stream(mirror, 0, Flux.fromIterable(items));

    assertThat(echoed.collectList().block(PATIENCE)).containsExactlyElementsOf(items);
  }

  @Test
  void aSourceMayRefillOneArrayForEachItem() {
    Flux<byte[]> refilled =
        Flux.defer(
            () -> {
              byte[] only = new byte[1];
              return Flux.range(0, 120).doOnNext(i -> only[0] = i.byteValue()).map(i -> only);
            });
    Device device = pair(Service.builder().handleStream(BLOBS, n -> refilled).build(), "");

    expect(
        device.stream(BLOBS, 0).map(item -> (int) item[0]).collectList(),
        IntStream.range(0, 120).boxed().toList());
  }

  @Test
  void theItemsBeforeOneThatCannotBeWrittenStillArrive() {
    Flux<byte[]> items = Flux.range(0, 200).map(i -> bytes(i == 100 ? 5_000 : 8));
    Device device =
        pair(Service.builder().handleStream(BLOBS, n -> items).build(), "max-message=4KiB");

    StepVerifier.create(device.stream(BLOBS, 0))
        .expectNextCount(100)
        .expectErrorSatisfies(failure(Reason.TOO_LARGE, true, "5000", "max-message"))
        .verify(PATIENCE);
  }

  @Test
  void aSourceIsNeverAskedForMoreThanTheCallerWants() {
    AtomicLong asked = new AtomicLong();
    Flux<Integer> items = Flux.range(0, 10_000).doOnRequest(asked::addAndGet);
    Device device = pair(basics().handleStream(COUNT, n -> items).build(), "");

    StepVerifier.create(device.stream(COUNT, 0), 1_001)
        .expectNextCount(1_001)
        .then(() -> expect(device.call(SAME, 1), 1))
        .thenCancel()
        .verify(PATIENCE);

    assertThat(asked).hasValue(1_001);
  }

  @ParameterizedTest
  @CsvSource({"0, 16", "1000000, 1"})
  void onlyAQuickSourceIsAskedForSeveralItemsAtOnce(long nanosEach, long mostAtOnce) {
    AtomicLong clock = new AtomicLong();
    AtomicLong most = new AtomicLong();
    Flux<Integer> items =
        Flux.range(0, 200)
            .doOnNext(item -> clock.addAndGet(nanosEach))
            .doOnRequest(count -> most.accumulateAndGet(count, Math::max));
    Server server =
        track(
            Server.builder(listenAddress())
                .options(Options.builder().clock(clock::get).liveness(PATIENCE).build())
                .bind(basics().handleStream(COUNT, n -> items).build())
                .block(PATIENCE));

    expect(connect(server, "").stream(COUNT, 0).count(), 200L);

    assertThat(most).hasValue(mostAtOnce);
  }
}
