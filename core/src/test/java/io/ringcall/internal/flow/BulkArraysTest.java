package io.ringcall.internal.flow;

import static org.assertj.core.api.Assertions.assertThat;

import io.ringcall.Codec;
import io.ringcall.DeviceFunction;
import io.ringcall.PayloadReader;
import io.ringcall.PayloadWriter;
import io.ringcall.client.Device;
import io.ringcall.contract.Ends;
import io.ringcall.server.IncomingCall;
import io.ringcall.server.Server;
import io.ringcall.server.Service;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Bulk arrays are copied less and later than other values, which no user can tell. */
class BulkArraysTest extends Ends {
  private static final int BULK = 100_000;

  @SuppressWarnings("ArrayRecordComponent")
  public record Blob(String name, byte[] data) {}

  public interface Store {
    Mono<Blob> name(String name, byte[] data);

    Mono<byte[]> second(byte[] first, byte[] second);
  }

  // The metadata starts inside a piece, at its end or at its start, and fills more than one.
  @ParameterizedTest
  @ValueSource(ints = {65_000, 33 * 2_024 - 1, 33 * 2_024, 33 * 2_024 + 1})
  void metadataFollowsAnArrayOfAnyLength(int length) {
    String note = "n".repeat(3_000);
    Service service =
        Service.builder()
            .handle(
                ECHO,
                data ->
                    Mono.deferContextual(
                        context ->
                            Mono.just(data).filter(d -> hasNote(IncomingCall.from(context), note))))
            .build();
    Device device =
        ready(
            deviceAt(serve(service, "").address(), "")
                .interceptor(
                    (call, next) -> {
                      call.putMetadata("note", note);
                      return next;
                    }));

    assertThat(device.call(ECHO, bytes(length)).block(PATIENCE)).isEqualTo(bytes(length));
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "slot-size=256", "slot-size=128KiB"})
  void anArrayArrivesBehindOtherValues(String options) {
    Store store = pair(Service.of(Store.class, new Shelf()), options).proxy(Store.class);

    for (String name : Arrays.asList("", "short", "long".repeat(1_000), null)) {
      for (int length : new int[] {0, BULK, 2 * BULK + 1}) {
        Blob blob = store.name(name, bytes(length)).block(PATIENCE);
        assertThat(blob.name()).isEqualTo(name);
        assertThat(blob.data()).isEqualTo(bytes(length));
      }
    }
    assertThat(store.second(bytes(BULK), bytes(BULK + 1)).block(PATIENCE))
        .isEqualTo(bytes(BULK + 1));
  }

  @Test
  void aHandlerMayKeepItsArgumentsAndRefillItsResult() {
    byte[] only = new byte[BULK];
    List<byte[]> kept = new CopyOnWriteArrayList<>();
    Service service =
        Service.builder()
            .handleNow(
                ECHO,
                data -> {
                  kept.add(data);
                  System.arraycopy(data, 0, only, 0, BULK);
                  return only;
                })
            .build();
    Device device = pair(service, "");
    List<byte[]> sent = Flux.range(0, 12).map(BulkArraysTest::filled).collectList().block();

    Flux<byte[]> results =
        Flux.fromIterable(sent).flatMapSequential(data -> device.call(ECHO, data));

    assertThat(results.collectList().block(PATIENCE)).containsExactlyElementsOf(sent);
    assertThat(kept).containsExactlyInAnyOrderElementsOf(sent);
  }

  @Test
  void aCodecMayRefillAnArrayThatItHasGivenToABuiltInOne() {
    Codec<byte[]> wiping =
        new Codec<>() {
          @Override
          public void encode(byte[] value, PayloadWriter writer) {
            byte[] scratch = value.clone();
            Codec.bytes().encode(scratch, writer);
            Arrays.fill(scratch, (byte) 0);
          }

          @Override
          public byte[] decode(PayloadReader reader) {
            return Codec.bytes().decode(reader);
          }
        };
    DeviceFunction<byte[], byte[]> echo = DeviceFunction.of("wiping", wiping, wiping);
    Device device = pair(Service.builder().handleNow(echo, data -> data).build(), "");

    assertThat(device.call(echo, bytes(BULK)).block(PATIENCE)).isEqualTo(bytes(BULK));
  }

  @Test
  void aHandlerThatAnInterceptorRunsAgainGetsTheArrayAsItWasSent() {
    AtomicBoolean first = new AtomicBoolean(true);
    Service service =
        Service.builder()
            .handle(
                ECHO,
                data -> {
                  if (first.getAndSet(false)) {
                    Arrays.fill(data, (byte) 0);
                    return Mono.error(new IllegalStateException("try again"));
                  }
                  return Mono.just(data);
                })
            .build();
    Server.Builder retrying =
        serverAt(listenAddress(), "").interceptor((call, next) -> next.retry(1));
    Device device = connect(track(retrying.bind(service).block(PATIENCE)), "");

    assertThat(device.call(ECHO, bytes(BULK)).block(PATIENCE)).isEqualTo(bytes(BULK));
  }

  private static boolean hasNote(IncomingCall call, String note) {
    return note.equals(call.metadata().get("note"));
  }

  private static byte[] filled(int value) {
    byte[] bytes = new byte[BULK];
    Arrays.fill(bytes, (byte) value);
    return bytes;
  }

  private static final class Shelf implements Store {
    @Override
    public Mono<Blob> name(String name, byte[] data) {
      return Mono.just(new Blob(name, data));
    }

    @Override
    public Mono<byte[]> second(byte[] first, byte[] second) {
      assertThat(first).isEqualTo(bytes(first.length));
      return Mono.just(second);
    }
  }
}
