package io.ringcall.internal.payload;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.ringcall.Codec;
import io.ringcall.ResultLength;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.publisher.Mono;

class BadPayloadTest {
  enum Suit {
    CLUBS
  }

  record Empty() {}

  record User(String name) {}

  record Key(int a, int b) {
    @Override
    public int hashCode() {
      return a;
    }

    @Override
    public boolean equals(Object other) {
      return other instanceof Key key && key.a == a && key.b == b;
    }
  }

  record Age(int years) {
    Age {
      if (years < 0) {
        throw new IllegalArgumentException("private detail");
      }
    }
  }

  interface Api {
    Mono<Void> longs(long[] value);

    Mono<Void> bits(boolean[] value);

    Mono<Void> text(String value);

    Mono<Void> empties(List<Empty> value);

    Mono<Void> map(Map<Byte, Byte> value);

    Mono<Void> keys(Map<Key, Byte> value);

    Mono<Void> age(Age value);

    Mono<Void> suit(Suit value);

    Mono<Void> instant(Instant value);

    Mono<Void> decimal(BigDecimal value);

    Mono<Integer> save(int id, List<User> users);

    Mono<int[]> sized(@ResultLength int length);
  }

  @ParameterizedTest
  @ValueSource(strings = {"longs", "bits", "text", "empties", "map", "age"})
  void refusesACountBeyondThePayload(String method) {
    for (String count :
        List.of(
            "4100000000000000",
            "f0ffff7f00000000",
            "0100000001000000",
            "0100000000000020",
            "ffffffffffffffff")) {
      assertThatThrownBy(
              () -> Wire.decode(Wire.function(Api.class, method), count + "00".repeat(8)))
          .isInstanceOf(PayloadException.class)
          .hasMessageContaining("is beyond the payload: the 8 bytes that remain");
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      text    | 0200000000000000 c080              | is not UTF-8
      text    | 0300000000000000 eda080            | is not UTF-8
      map     | 0200000000000000 0102 0103         | entry 2 of 2 repeats a key
      suit    | 0200000000000000 410a              | Suit has no constant "A?"
      instant | ffffffffffffff7f 00000000          | is not an instant
      instant | 0000000000000000 00ca9a3b          | is not an instant
      decimal | 0000000000000000 0000000000000000  | at least 1 byte
      age     | 0200000000000000 01000000          | 4 bytes are needed at offset 8, but the payload has 10
      sized   | 0100004000000000                   | must be from 0 to 1073741824, and is 1073741825
      sized   | ffffffffffffffff                   | and is -1
      """)
  void refusesMalformedValues(String method, String hex, String message) {
    assertThatThrownBy(() -> Wire.decode(Wire.function(Api.class, method), hex))
        .isInstanceOf(PayloadException.class)
        .hasMessageContaining(message);
  }

  @Test
  void keepsAConstructorsTextOutOfTheMessage() {
    assertThatThrownBy(
            () -> Wire.decode(Wire.function(Api.class, "age"), "0400000000000000 ffffffff"))
        .isInstanceOf(PayloadException.class)
        .hasMessageContaining("constructor of Age")
        .hasMessageNotContaining("private detail")
        .hasRootCauseMessage("private detail");
  }

  @Test
  void refusesOnlyAFloodOfCollidingKeys() {
    var keys = Wire.function(Api.class, "keys");
    Map<Key, Byte> map = new LinkedHashMap<>();
    IntStream.range(0, 512).forEach(i -> map.put(new Key(i % 2, i), (byte) 0));
    assertThat(Wire.decode(keys, Wire.encode(keys, map))).containsExactly(map);
    map.put(new Key(0, -1), (byte) 0);
    assertThatThrownBy(() -> Wire.decode(keys, Wire.encode(keys, map)))
        .hasMessageContaining("more than 256 keys");
  }

  @Test
  void namesWhatCannotBeSent() {
    var save = Wire.function(Api.class, "save");
    assertThatThrownBy(() -> Wire.encode(save, 1, null))
        .hasMessageStartingWith("Api.save: parameter users: null cannot travel");
    assertThatThrownBy(() -> Wire.encode(save, 1, List.of(new User(null))))
        .hasMessageStartingWith(
            "Api.save: parameter users: list element: component User.name: null cannot travel");
    assertThatThrownBy(() -> Wire.encode(save, 1, List.of(new User("a\uD800"))))
        .hasMessageEndingWith("half a surrogate pair at index 1");
    assertThatThrownBy(() -> Wire.written(writer -> Codec.bytes().encode(null, writer)))
        .isInstanceOf(PayloadException.class);
  }

  @Test
  void aResultMustFillItsPayload() {
    var save = Wire.function(Api.class, "save");
    assertThat(Payloads.decodeResult(save, null, Wire.reader("2a000000"))).isEqualTo(42);
    assertThatThrownBy(() -> Payloads.decodeResult(save, null, Wire.reader("2a00000000000000")))
        .hasMessage("Api.save: result: i32 takes 4 bytes, but the payload has 8");
  }

  @Test
  void aSizedResultMustHaveTheLengthAskedFor() {
    var sized = Wire.function(Api.class, "sized");
    Object[] two = {2};
    assertThat(Payloads.resultLength(sized, new Object[] {1 << 30})).isEqualTo(1L << 32);
    assertThat(Payloads.decodeResult(sized, two, Wire.reader("01000000 02000000")))
        .isEqualTo(new int[] {1, 2});
    assertThatThrownBy(() -> Payloads.decodeResult(sized, two, Wire.reader("01000000")))
        .hasMessageContaining("takes 8 bytes, but the payload has 4");
    assertThatThrownBy(
            () -> Wire.written(writer -> Payloads.encodeResult(sized, two, new int[3], writer)))
        .hasMessageContaining("asks for 2 elements, but the handler gave 3");
    assertThatThrownBy(() -> Wire.encode(sized, -1)).hasMessageContaining("parameter length");
  }
}
