package io.ringcall.cli;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class UsageTest {
  @ParameterizedTest
  @ValueSource(strings = {"demo", "serve", "call", "list", "bench", "doctor", "cudaq-daemon"})
  void everyCommandHasHelpWithAnExample(String command) {
    assertThat(Run.ringcall(command, "--help").lines())
        .contains("Example:")
        .anyMatch(line -> line.startsWith("  ringcall " + command));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          --verbose                                    | give a command: demo, serve
          frobnicate                                   | frobnicate
          call local://a                               | NAME
          call ftp://a noop                            | the schemes are
          call local://a?slotz=1 noop                  | unknown option
          call tcp://127.0.0.1:0 noop                  | real port
          call local://a echo --hex 123                | not bytes in hex
          call local://a echo 1 --hex 12               | --hex is the whole payload
          call local://a noop --repeat 0               | --repeat cannot be 0
          call local://a noop --signature i32          | signature
          list local://a --wide                        | --wide
          serve                                        | ADDRESS
          serve local://a local://b?slots=0            | option slots
          serve local://a --class no.Such              | --class no.Such
          serve local://a --class java.lang.Object     | no Supplier<Service>
          serve local://a --class A --class-path /none | /none
          serve local://a --class-path .               | needs --class
          bench local://a --rate 0                     | --rate
          bench local://a --in-flight 0                | --in-flight
          bench local://a --duration soon              | --duration
          bench local://a --function sum               | echo, rpc_increment or addThem
          """)
  void wrongUsageIsOneLineAndStatus2(String command, String message) {
    assertThat(Run.line(command).error(2)).contains(message);
  }
}
