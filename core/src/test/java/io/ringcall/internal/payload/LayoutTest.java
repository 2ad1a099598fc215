package io.ringcall.internal.payload;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import reactor.core.publisher.Mono;

/** The bytes here are the wire contract of docs/layouts.md: they must never change. */
class LayoutTest {
  enum Suit {
    CLUBS,
    HEARTS
  }

  record Item(short id, Optional<String> note) {}

  record Empty() {}

  record Page<T>(List<T> items) {}

  interface Types {
    Mono<Void> scalars(boolean a, short b, byte c, int d, Byte e, long f, float g, Double h);

    Mono<Void> arrays(byte[] a, short[] b, long[] c, float[] d, double[] e);

    Mono<Void> bits(boolean[] a, int[] b);

    Mono<Void> text(String a, Suit b);

    Mono<Void> values(byte a, UUID b, Instant c, BigDecimal d);

    Mono<Void> collections(
        List<Boolean> a, Map<Byte, Integer> b, Optional<Long> c, Optional<Long> d);

    Mono<Void> put(boolean a, Item b);

    Mono<Void> generic(Page<Page<Empty>> a);
  }

  static Stream<Arguments> calls() {
    return Stream.of(
        call(
            "scalars",
            "01 00 feff 03 000000 04000000 05 000000 0600000000000000 0000803f 00000000 00000000000000c0",
            true,
            (short) -2,
            (byte) 3,
            4,
            (byte) 5,
            6L,
            1f,
            -2d),
        call(
            "arrays",
            "0100000000000000 09 00000000000000 0100000000000000 0201 000000000000 0100000000000000 ffffffffffffffff 0100000000000000 0000803f 00000000 0100000000000000 00000000000000c0",
            new byte[] {9},
            new short[] {0x102},
            new long[] {-1},
            new float[] {1},
            new double[] {-2}),
        call(
            "bits",
            "0900000000000000 8101 000000000000 0200000000000000 01000000 02000000",
            new boolean[] {true, false, false, false, false, false, false, true, true},
            new int[] {1, 2}),
        call("bits", "0000000000000000 0000000000000000", new boolean[0], new int[0]),
        call(
            "text",
            "0a00000000000000 61 c3a9 efbfbd f09f9880 000000000000 0500000000000000 434c554253",
            "aé\uFFFD😀",
            Suit.CLUBS),
        call(
            "values",
            "01 00000000000000 0200000000000000 0300000000000000 ffffffffffffffff 05000000 02000000 0200000000000000 ff6a",
            (byte) 1,
            new UUID(2, 3),
            Instant.ofEpochSecond(-1, 5),
            new BigDecimal("-1.50")),
        call(
            "collections",
            "0200000000000000 0100 000000000000 0100000000000000 07 000000 08000000 00 01 000000000000 0900000000000000",
            List.of(true, false),
            Map.of((byte) 7, 8),
            Optional.empty(),
            Optional.of(9L)),
        call(
            "put",
            "01 00000000000000 1200000000000000 0700 01 0000000000 0200000000000000 6869",
            true,
            new Item((short) 7, Optional.of("hi"))),
        call(
            "generic",
            "2000000000000000 0100000000000000 1000000000000000 0100000000000000 0000000000000000",
            new Page<>(List.of(new Page<>(List.of(new Empty()))))));
  }

  private static Arguments call(String method, String hex, Object... values) {
    return arguments(method, hex.replace(" ", ""), values);
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("calls")
  void hasTheseBytesWhereverItOutgrowsTheSlot(String method, String hex, Object[] values) {
    var function = Wire.function(Types.class, method);
    for (int capacity = 0; capacity <= hex.length() / 2; capacity++) {
      assertThat(
              Wire.written(capacity, writer -> Payloads.encodeArguments(function, values, writer)))
          .isEqualTo(hex);
    }
    assertThat(Wire.decode(function, hex)).isEqualTo(values);
    assertThat(Wire.decode(function, hex + "ffff")).isEqualTo(values);
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("calls")
  void refusesEveryTruncation(String method, String hex) {
    var function = Wire.function(Types.class, method);
    for (int end = 0; end < hex.length(); end += 2) {
      String truncated = hex.substring(0, end);
      assertThatThrownBy(() -> Wire.decode(function, truncated))
          .isInstanceOf(PayloadException.class)
          .hasMessageStartingWith("Types." + method + ": parameter ");
    }
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("calls")
  void decodesOrRefusesEveryDamagedByte(String method, String hex, Object[] values) {
    var function = Wire.function(Types.class, method);
    for (int at = 0; at < hex.length(); at += 2) {
      for (String damage : List.of("00", "01", "09", "7f", "80", "ff")) {
        try {
          assertThat(Wire.decode(function, hex.substring(0, at) + damage + hex.substring(at + 2)))
              .hasSameSizeAs(values)
              .doesNotContainNull();
        } catch (PayloadException e) {
          assertThat(e).hasMessageStartingWith("Types." + method);
        }
      }
    }
  }

  @Test
  void encodesEveryCodePointAsTheJdkDoes() {
    int[] points =
        IntStream.rangeClosed(0, Character.MAX_CODE_POINT)
            .filter(
                point ->
                    point < 0xD800 || (point > 0xDFFF && (point < 0x10100 || point % 257 == 0)))
            .toArray();
    String text = new String(points, 0, points.length);
    String hex = Wire.written(writer -> writer.writeString(text));
    assertThat(hex.substring(16))
        .isEqualTo(HexFormat.of().formatHex(text.getBytes(StandardCharsets.UTF_8)));
    assertThat(Wire.reader(hex).readString()).isEqualTo(text);
  }
}
