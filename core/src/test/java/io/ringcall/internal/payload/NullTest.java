package io.ringcall.internal.payload;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.ringcall.DeviceFunction;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.NonNull;
import org.jspecify.annotations.NullMarked;
import org.jspecify.annotations.NullUnmarked;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Mono;

@NullUnmarked
class NullTest {
  @Retention(RetentionPolicy.RUNTIME)
  @interface Nonnull {}

  record Row(byte id, Long a, String b, Short c) {}

  record Stated(@NonNull String a, @Nonnull String b, List<@NonNull String> c, String d) {}

  @NullMarked
  @SuppressWarnings("ArrayRecordComponent")
  record Marked<T extends @Nullable Object, U>(
      String a, @Nullable String b, List<@Nullable String> c, T d, U e, String @Nullable [] f) {}

  interface Api {
    Mono<Row> row(Row row);

    Mono<Void> scalars(byte a, Integer b, Byte c);

    Mono<Void> collections(List<Long> list, Map<String, Integer> map);

    Mono<Void> stated(Stated stated, @Nonnull String text, Marked<String, String> marked);
  }

  @Test
  void theCountNamesTheFirstNullAndEachLaterPartHasAFlag() {
    var row = Wire.function(Api.class, "row");
    Row value = new Row((byte) 7, null, null, (short) 9);
    assertThat(written(row, value))
        .isEqualToIgnoringWhitespace("06000000 02000000 07 00 01 00 0900");
    assertThat(written(Wire.function(Api.class, "scalars"), (byte) 1, null, (byte) 2))
        .isEqualToIgnoringWhitespace("00000000 02000000 01 01 02");
    assertThat(Trip.of(Api.class, "row").answer(value)).isEqualTo(value);
  }

  @Test
  void travelsAsAnArgumentAnElementAKeyAndAValue() {
    Object[] values = {Arrays.asList(1L, null, null, 2L), Collections.singletonMap(null, null)};
    assertThat(Trip.of(Api.class, "collections").send(values)).isEqualTo(values);
    assertThat(Trip.of(Api.class, "collections").send(null, null)).containsExactly(null, null);
  }

  @Test
  void annotationsSayWhereItMayBe() {
    assertThat(Signature.of(Wire.function(Api.class, "stated")).withNames())
        .isEqualTo(
            "(stated: Stated{a: string, b: string, c: list<string>?, d: string?}?, text: string,"
                + " marked: Marked{a: string, b: string?, c: list<string?>, d: string?, e: string,"
                + " f: list<string>?}?) -> void");
  }

  @Test
  void isRefusedByNameWhereItCannotBe() {
    Trip stated = Trip.of(Api.class, "stated");
    assertThatThrownBy(() -> stated.send(new Stated("a", null, null, null), "", null))
        .hasMessageContaining("parameter stated: component Stated.b: null cannot travel here");
    assertThatThrownBy(() -> stated.send(null, null, null))
        .hasMessageContaining("parameter text: null cannot travel here");
    SlotReader nullId = Wire.reader("03000000 01000000 000000");
    nullId.carryNull(true);
    assertThatThrownBy(() -> Payloads.decodeArguments(Wire.function(Api.class, "row"), nullId))
        .hasMessageContaining("component Row.id: null cannot travel here");
  }

  @Test
  void isRefusedByNameForAPeerThatHasNone() {
    assertThatThrownBy(
            () -> Wire.encode(Wire.function(Api.class, "row"), new Row((byte) 0, 1L, null, null)))
        .hasMessageContaining("component Row.b: null cannot travel to this peer");
  }

  private static String written(DeviceFunction<Object[], Object> function, Object... values) {
    return Wire.written(
        writer -> {
          writer.carryNull(true);
          Payloads.encodeArguments(function, values, writer);
        });
  }
}
