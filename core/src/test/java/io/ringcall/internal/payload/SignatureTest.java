package io.ringcall.internal.payload;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.ringcall.Codec;
import io.ringcall.CodecRegistry;
import io.ringcall.DeviceFunction;
import io.ringcall.ResultLength;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

class SignatureTest {
  record Row(long id, Optional<String> name) {}

  interface Api {
    Flux<Row> rows(String query);

    Mono<boolean[]> bits(long decoder, @ResultLength int count);

    Mono<Void> nothing();
  }

  @Test
  void describesStructureWithNoJavaNames() {
    assertThat(RemoteInterface.methods(Api.class, CodecRegistry.empty()))
        .map(method -> Signature.of(method.function()).toString())
        .containsExactly(
            "(i64, length) -> bool[length]",
            "() -> void",
            "(string) -> stream {i64, optional<string>}");
    assertThat(Signature.of(DeviceFunction.of("f", Codec.bytes(), Codec.none())))
        .hasToString("(raw) -> void");
    assertThat(Signature.of(DeviceFunction.of("f", Codec.none(), Codec.of(byte[].class))))
        .hasToString("() -> i8[]");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "() -> void",
        "(raw) -> stream raw",
        "(length) -> f32[length]",
        "(string) -> string",
        "(bool, i8, i16, i32[], i64, f32, f64[], enum, uuid, instant, decimal, opaque) -> {}",
        "(map<string, list<{i32, optional<{bool[]}>}>>) -> stream string"
      })
  void parsesWhatItPrints(String text) {
    assertThat(Signature.parse(text)).hasToString(text);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "(",
        "()",
        "() -> ",
        "() -> i32x",
        "(i32,i32) -> void",
        "(i32, ) -> void",
        "(void) -> void",
        "(raw, i32) -> void",
        "(i32, raw) -> void",
        "() -> list<raw>",
        "() -> {length}",
        "(length) -> i32",
        "() -> i32[length]",
        "(length, length) -> i32[length]",
        "() -> string[]",
        "() -> map<i32>",
        "() -> {i32",
        "() -> Node",
        "() -> string?",
        "() -> A(B: A)",
        "() -> ({i8})"
      })
  void refusesMalformedText(String text) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Signature.parse(text))
        .withMessageContaining("malformed signature");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "(id: i64, note: string?, length: length) -> i8[length]",
        "(raw: raw?, stream raw) -> void",
        "(tree: Node{name: string, children: list<Node?>?}?) -> stream Node",
        "() -> Payment(Card: Card{last4: string} | Kind: enum) throws (Late: Late{by: duration})",
        "(a: Page{items: list<date>}, b: Page#2{items: map<uri?, char[]>}) -> Page"
      })
  void parsesWhatItPrintsWithNames(String text) {
    assertThat(Signature.parse(text).withNames()).isEqualTo(text);
  }

  @Test
  void givesTwoTypesOfOneNameTheirOwn() {
    assertThat(Signature.parse("(A{}, A#2{}, A{}, date{}) -> A").withNames())
        .isEqualTo("(A{}, A#2{}, A#3{}, date#1{}) -> A#3");
  }

  @Test
  void boundsDepthAndLength() {
    String deepest = "() -> " + "list<".repeat(100) + "i8" + ">".repeat(100);
    assertThat(Signature.parse(deepest)).hasToString(deepest);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Signature.parse("() -> " + "{".repeat(16_000)))
        .withMessageContaining("100 levels");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Signature.parse("(" + "i8, ".repeat(17_000) + "i8) -> void"))
        .withMessageContaining("the limit is 65535");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      (i32) -> i32                      | (i32) -> i32                            | true
      (i32) -> i32                      | (i64) -> i32                            | false
      (i32) -> i32                      | (i32) -> void                           | false
      (i32) -> i32                      | (i32) -> stream i32                     | false
      (i32) -> i32                      | (i32, optional<i32>) -> i32             | false
      (raw) -> raw                      | (i32, length) -> i8[length]             | true
      (raw) -> raw                      | () -> void                              | true
      (raw) -> raw                      | (raw) -> stream raw                     | false
      (raw) -> i32                      | (i32) -> i64                            | false
      (opaque, i8) -> void              | (string, i8) -> void                    | false
      () -> optional<{{i8}, i8}>        | () -> optional<{{i8, optional<i8>}, i8}> | true
      () -> {i8}                        | () -> {i8, optional<i8>, i8}            | false
      () -> {i8, optional<i8>}          | () -> {i8, optional<i16>}               | false
      () -> map<i8, i8>                 | () -> map<i16, i8>                      | false
      () -> list<bool>                  | () -> bool[]                            | false
      """)
  void comparesTheSameBothWays(String one, String other, boolean compatible) {
    assertThat(Signature.parse(one).canCall(Signature.parse(other))).isEqualTo(compatible);
    assertThat(Signature.parse(other).canCall(Signature.parse(one))).isEqualTo(compatible);
  }
}
