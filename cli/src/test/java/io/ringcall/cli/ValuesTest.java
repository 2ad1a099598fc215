package io.ringcall.cli;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Text to payload and back, against the library's own layouts at the service. */
class ValuesTest {
  private static final String ADDRESS = "local://values?timeout=1m";
  private static Run service;

  @BeforeAll
  static void serve() {
    service = Run.ringcall("serve", ADDRESS, "--class", Showcase.class.getName());
    service.awaitLine("listening on (.*)");
  }

  @AfterAll
  static void stop() {
    service.close();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          scalars;true;-128;0x10;-4;-9223372036854775808;-1.5;-2e3 | [true, -128, 16, -4, -9223372036854775808, -1.5, -2000.0]
          text;@a "b", [é]                       | @a "b", [é]
          text;--;--hex                          | --hex
          bits;[1,0,0,0,0,0,0,0,true,false]      | [true, false, false, false, false, false, false, false, true, false]
          bits;[]                                | []
          doubles;2;[ 1, -0.25, NaN ]            | [2.0, -0.5, NaN]
          items;[[1, RED, "a\\n\\u0001\\""], [2, "GREEN"], [3, RED, null], [4, RED, nullable]] | [[1, "RED", "a\\n\\u0001\\""], [2, "GREEN", null], [3, "RED", null], [4, "RED", "nullable"]]
          map;{1: [a, b c], "-2": []}            | {"1": ["a", "b c"], "-2": []}
          optional;null                          | null
          optional;-7                            | -7
          stamp;[true, 123e4567-e89b-12d3-a456-426614174000, 2020-01-02T03:04:05.006Z, -1.50] | [true, "123e4567-e89b-12d3-a456-426614174000", "2020-01-02T03:04:05.006Z", -1.50]
          opaque;[a/../b, 0x63]                  | ["b", "c"]
          evens;3                                | [true, false, true]
          """)
  void travels(String call, String printed) {
    assertThat(call(call).lines()).containsExactly(printed);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          text                         | text(string) -> string takes 1 argument, not 0
          doubles;128;[]               | argument 1 of doubles(i8, f64[]) -> f64[]: 128 is outside -128 to 127
          doubles;1;[1, x]             | is not of type f64
          doubles;1;[1e999]            | 1e999 is too large
          doubles;1;[1,]               | expected a value at character 4
          doubles;1;[1] 2              | expected the end at character 5
          bits;[maybe]                 | is not true or false
          items;[[1]]                  | has 3 components
          items;[[1, RED, a, b]]       | has 3 components
          items;[[1, "RED]]            | expected a closing quote
          items;[[1, "\\q"]]           | expected an escape
          stamp;[true, 1-1-1-1-1, noon, 1] | is not of type instant
          evens;-1                     | -1 is outside 0 to
          """)
  void aMistakeIsWrongUsage(String call, String message) {
    assertThat(call(call).error(2)).contains(message);
  }

  @Test
  void aDiscardedCallPrintsNothing() {
    assertThat(call("discard").lines()).isEmpty();
  }

  @Test
  void aStreamPrintsEachItem() {
    assertThat(call("countThenFail;100;false").lines())
        .hasSize(100)
        .startsWith("1", "2")
        .endsWith("100");
    assertThat(call("countThenFail;--hex;0200000000").lines())
        .containsExactly("01000000", "02000000");
  }

  @Test
  void aStreamsItemsComeBeforeItsError() {
    Run run = call("countThenFail;3;true");
    assertThat(run.status()).isEqualTo(1);
    assertThat(run.out().lines()).containsExactly("1", "2", "3");
    assertThat(run.err()).hasLineCount(1).contains("two", "lines");
  }

  private static Run call(String words) {
    return Run.ringcall(("call;" + ADDRESS + ";" + words).split(";", -1));
  }
}
