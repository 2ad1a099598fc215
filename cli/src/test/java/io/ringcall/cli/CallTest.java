package io.ringcall.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code call} and {@code list} against the built-in functions. */
class CallTest {
  private static Run service;
  private static Map<String, String> addresses;

  @BeforeAll
  static void serve() {
    service = Run.line("serve tcp://127.0.0.1:0 udp://127.0.0.1:0 local://calls");
    String tcp = service.awaitLine("listening on (tcp://127.0.0.1:[1-9]\\d*)") + "?timeout=1m";
    String udp = service.awaitLine("listening on (udp://127.0.0.1:[1-9]\\d*)") + "?timeout=1m";
    addresses =
        Map.of(
            "tcp",
            tcp,
            "plain",
            tcp + "&dialect=plain",
            "udp",
            udp,
            "local",
            "local://calls?timeout=1m");
  }

  @AfterAll
  static void stop() {
    service.close();
  }

  @ParameterizedTest
  @ValueSource(strings = {"tcp", "plain", "udp"})
  void callsTheBuiltInFunctions(String way) {
    assertThat(call(way, "addThem 19 -23").lines()).containsExactly("-4");
    assertThat(call(way, "addThem --hex 1300000017000000").lines()).containsExactly("2a000000");
    assertThat(call(way, "noop").lines()).isEmpty();
    assertThat(call(way, "echo hello --repeat 3").lines())
        .containsExactly("hello", "hello", "hello");
    assertThat(call(way, "rpc_increment 0x00ff").lines()).containsExactly("0x0100");
    assertThat(call(way, "delay 1").lines()).containsExactly("1");
    assertThat(call(way, "fail 7").error(1)).contains("status 7");
  }

  @Test
  void allCallersShareTheTotal() {
    assertThat(call("tcp", "accumulate 5000000000 --repeat 2").lines()).isEmpty();
    assertThat(call("udp", "accumulate -1").lines()).isEmpty();
    assertThat(call("local", "sum").lines()).containsExactly("9999999999");
  }

  @Test
  void listsTheFunctions() {
    assertThat(Run.line("list " + addresses.get("tcp")).lines())
        .containsExactlyInAnyOrderElementsOf(
            BuiltIns.signatures().entrySet().stream()
                .map(entry -> entry.getKey() + entry.getValue())
                .toList())
        .contains("addThem(i32, i32) -> i32", "echo(raw) -> raw")
        .isSorted();
    assertThat(Run.line("list " + addresses.get("udp")).error(1)).contains("no function table");
  }

  @Test
  void aSignatureGivesTheTypes() {
    assertThat(
            Run.ringcall(
                    "call",
                    addresses.get("udp"),
                    "echo",
                    "[1,2]",
                    "--signature",
                    "(i16[]) -> list<i16>")
                .lines())
        .containsExactly("[1, 2]");
    assertThat(
            Run.ringcall("call", addresses.get("udp"), "echo", "1", "--signature", "(i64) -> i32")
                .error(1))
        .contains("4 bytes are left");
    assertThat(
            Run.ringcall("call", addresses.get("tcp"), "delay", "1", "--signature", "(i64) -> i32")
                .error(1))
        .contains("delay(i64) -> i32", "delay(i32) -> i32");
    assertThat(call("udp", "other 1").error(2)).contains("--signature or --hex");
  }

  @Test
  void aFailedCallIsOneLine() {
    assertThat(call("tcp", "missing").error(1)).contains("unknown function missing", "addThem");
    assertThat(call("plain", "missing").error(1)).contains("missing");
    assertThat(call("tcp", "addThem --hex 01").error(1)).contains("addThem");
    assertThat(call("udp", "echo " + "x".repeat(400)).error(1)).contains("400", "360");
    assertThat(call("tcp", "delay -1").error(1)).contains("0 ms or more");
    assertThat(call("tcp", "fail -1").error(1)).contains("must be positive");
  }

  @ParameterizedTest
  @ValueSource(strings = {"call %s noop", "list %s", "bench %s"})
  void aServiceThatIsDownGivesTheConnectionError(String command) {
    // On a loaded machine the first attempt to connect may outlast so short a timeout.
    await()
        .atMost(Duration.ofMinutes(1))
        .pollDelay(Duration.ZERO)
        .untilAsserted(
            () ->
                assertThat(Run.line(command.formatted("local://nobody?timeout=100ms")).error(1))
                    .contains("local://nobody", "100ms", "no server"));
  }

  private static Run call(String way, String words) {
    return Run.line("call " + addresses.get(way) + " " + words);
  }
}
