package io.ringcall.internal.payload;

import static org.assertj.core.api.Assertions.assertThat;

import io.ringcall.Codec;
import io.ringcall.CodecRegistry;
import io.ringcall.DeviceFunction;
import io.ringcall.internal.wire.Body;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.DayOfWeek;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Mono;

/** The array that ends a payload is found from the first bytes alone, and handed over as it is. */
@SuppressWarnings("ByteBufferBackingArray")
class TrailingArrayTest {
  private static final int FIRST_PIECE = 256;
  private static final byte[] DATA = new byte[1_001];

  @SuppressWarnings("ArrayRecordComponent")
  record Blob(String name, byte[] data) {}

  record Upload(UUID id, List<String> tags, Blob blob) {}

  record Chain(Chain next) {}

  sealed interface Choice {}

  record Chosen(int number) implements Choice {}

  interface Store {
    Mono<Void> afterGroups(
        Optional<String> note,
        Map<String, List<Short>> index,
        Choice choice,
        boolean[] bits,
        byte[] data);

    Mono<Void> afterLeaves(
        DayOfWeek day, char letter, BigDecimal price, Optional<Instant> when, byte[] data);

    Mono<Void> alone(byte[] data);

    Mono<Void> keyed(byte flag, String key, Blob other, ByteBuffer data);

    Mono<Void> nested(Upload upload);

    Mono<Void> notLast(byte[] data, long version);

    Mono<Void> text(String text);

    Mono<Void> chain(Chain chain);
  }

  @Test
  void rawBytesAreTheWholePayload() {
    TrailingArray array = TrailingArray.find(Codec.bytes(), Body.allocate(8), 5_000);
    SlotReader reader = new SlotReader();
    reader.open(Body.allocate(0), 0, 5_000);
    reader.endWith(array);
    assertThat(Codec.bytes().decode(reader)).isSameAs(array.bytes()).hasSize(5_000);
  }

  @Test
  void itIsFoundAloneAfterOtherArgumentsAndInsideRecords() {
    assertThat(find("alone", DATA).offset()).isEqualTo(8);
    Blob other = new Blob("other", new byte[3]);
    assertThat(find("keyed", (byte) 1, "key", other, ByteBuffer.wrap(DATA)).bytes()).hasSize(1_001);
    Upload upload = new Upload(new UUID(1, 2), List.of("a", "bc"), new Blob("name", DATA));
    assertThat(find("nested", upload).bytes()).hasSize(1_001);
  }

  @Test
  void itIsFoundAfterEveryKindOfValue() {
    Map<String, List<Short>> index = Map.of("k", List.of((short) 1, (short) 2));
    assertThat(find("afterGroups", Optional.of("n"), index, new Chosen(1), new boolean[9], DATA))
        .isNotNull();
    Optional<Instant> when = Optional.of(Instant.EPOCH);
    assertThat(find("afterLeaves", DayOfWeek.FRIDAY, 'x', BigDecimal.TEN, when, DATA)).isNotNull();
  }

  @Test
  void noneIsFoundWhereThePayloadEndsOtherwise() {
    assertThat(find("notLast", DATA, 1L)).isNull();
    assertThat(find("text", "x".repeat(1_001))).isNull();
    assertThat(find("nested", new Upload(null, List.of(), new Blob("name", DATA)))).isNull();
  }

  @Test
  void noneIsFoundBeyondTheFirstPiece() {
    Blob blob = new Blob("x".repeat(FIRST_PIECE), DATA);
    assertThat(find("nested", new Upload(new UUID(1, 2), List.of(), blob))).isNull();
  }

  @Test
  void aCountThatDisagreesWithTheLengthAllocatesNothing() {
    Codec<byte[]> codec = Codec.of(byte[].class);
    for (long count : new long[] {-1, 991, 993, Integer.MAX_VALUE, 992L + (1L << 32)}) {
      assertThat(TrailingArray.find(codec, Body.allocate(8).putLong(0, count), 1_000)).isNull();
    }
    assertThat(TrailingArray.find(codec, Body.allocate(7), 1_000)).isNull();
  }

  @Test
  void recordsWithoutEndOverflowNoStack() {
    Codec<?> codec = Wire.function(Store.class, "chain").arguments();
    assertThat(TrailingArray.find(codec, Body.allocate(1 << 20), 1 << 21)).isNull();
  }

  /** Checks that what is found is where the array was written, and is what a reader gives. */
  private static TrailingArray find(String method, Object... arguments) {
    DeviceFunction<Object[], Object> function =
        Wire.method(Store.class, method, CodecRegistry.empty()).function();
    ByteBuffer whole = Body.allocate(4_096);
    SlotWriter writer = new SlotWriter();
    writer.open(whole, 0, whole.capacity(), whole.capacity());
    writer.carryNull(true);
    Payloads.encodeArguments(function, arguments, writer);
    int length = (int) writer.length();
    TrailingArray array =
        TrailingArray.find(function.arguments(), Body.copy(whole, 0, FIRST_PIECE), length);
    if (array != null) {
      assertThat(array.offset()).isEqualTo(length - DATA.length);
      SlotReader reader = new SlotReader();
      reader.open(Body.wrap(Arrays.copyOf(whole.array(), array.offset())), 0, length);
      reader.endWith(array);
      Object[] decoded = Payloads.decodeArguments(function, reader);
      assertThat(arrayIn(decoded[decoded.length - 1])).isSameAs(array.bytes());
    }
    return array;
  }

  private static Object arrayIn(Object value) {
    if (value instanceof Upload upload) {
      return upload.blob().data();
    }
    return value instanceof ByteBuffer buffer ? buffer.array() : value;
  }
}
