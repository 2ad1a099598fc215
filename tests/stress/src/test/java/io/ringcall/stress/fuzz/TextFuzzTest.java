package io.ringcall.stress.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import io.ringcall.Options;
import io.ringcall.internal.config.Address;
import io.ringcall.internal.config.Option;
import io.ringcall.internal.config.Settings;
import io.ringcall.internal.cudaq.Launch;
import io.ringcall.internal.payload.Signature;
import io.ringcall.internal.transport.Transports;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.params.provider.MethodSource;

/** Any text is understood, or refused in Ringcall's own words. Nothing here opens an address. */
class TextFuzzTest {
  @MethodSource("signatures")
  @FuzzTest
  void signature(byte[] bytes) {
    String text = new String(bytes, UTF_8);
    unlessRefused(() -> Signature.parse(text))
        .ifPresent(
            signature -> {
              assertThat(Signature.parse(signature.withNames()).withNames())
                  .isEqualTo(signature.withNames());
              assertThat(signature.canCall(signature)).isTrue();
            });
  }

  @MethodSource("addresses")
  @FuzzTest
  void address(byte[] bytes) {
    unlessRefused(() -> Transports.locate(new String(bytes, UTF_8)))
        .ifPresent(
            location -> {
              for (Address address : location.addresses()) {
                assertThat(Transports.locate(address.toString()).addresses())
                    .containsExactly(address);
              }
              unlessRefused(() -> Settings.forServer(location, Options.defaults()))
                  .ifPresent(settings -> assertThat(settings.nanos(Option.TIMEOUT)).isPositive());
            });
  }

  /** Each word is an argument and, if it has an equals sign, also an environment variable. */
  @MethodSource("commandLines")
  @FuzzTest
  void cudaqFlags(byte[] bytes) {
    List<String> words = List.of(new String(bytes, UTF_8).split(" ", -1));
    Map<String, String> environment = new HashMap<>();
    for (String word : words) {
      String[] nameAndValue = word.split("=", 2);
      environment.put(nameAndValue[0], nameAndValue[nameAndValue.length - 1]);
    }
    unlessRefused(() -> Launch.parse(words, environment))
        .filter(Launch::startsWithDeviceZero)
        .ifPresent(
            launch ->
                launch
                    .plan(0)
                    .options()
                    .forEach((name, value) -> Transports.catalog().option(name).check(value)));
  }

  static Stream<byte[]> signatures() {
    return texts(
        "(i32, i32) -> i32",
        "(raw) -> stream raw",
        "(bool[], length) -> f64[length]",
        "(map<string, list<{uuid, instant, enum, optional<decimal>}>>, opaque) -> void",
        "(tree: Node{name: string?, children: list<Node?>}?, raw: date) -> Pay(Card: {char[]} | Kind: enum)",
        "(raw?, stream zoned_datetime) -> void throws (Late: Late{by: duration})",
        "(" + "list<".repeat(120));
  }

  static Stream<byte[]> addresses() {
    return Stream.concat(
        texts(
            "tcp://a:1,tcp://127.0.0.1:65535/?timeout=1.5s&slot-size=2KiB&slots=0x10&dialect=plain",
            "roce://[::1%lo]:7000?fallback=tcp&tls=true&tls-cert=%2Fa+b&local-ip=::1&mtu=1024",
            "shm://name?dir=/tmp&idle=spin&grace=PT1S",
            "udp://h:1?allow=10.0.0.0/8,::1&liveness=999999999999999999d",
            "local://?%"),
        Transports.catalog().options().stream()
            .flatMap(option -> texts("tls://h:1?" + option + "=1")));
  }

  static Stream<byte[]> commandLines() {
    return texts(
        "--cudaq-device-call=udp udp-host=127.0.0.1 udp-port=1 udp-port.1=2",
        "--cudaq-device-call cpu_roce ib-device=rxe0 local-ip=127.0.0.1 rendezvous-host=h"
            + " rendezvous-port=9 --cudaq-device-call-slots=64 --cudaq-device-call-slot-size 384",
        "--cudaq-device-call=0=host_dispatch,1=tcp://a:1,b:2?slots=2,2=off",
        "CUDAQ_DEVICE_CALL_CHANNEL=shm://name CUDAQ_DEVICE_CALL_TIMEOUT_MS=10",
        "--cudaq-device-call-slots=99999999999999999999 --cudaq-device-call-timeout-ms");
  }

  private static <T> Optional<T> unlessRefused(Supplier<T> parser) {
    try {
      return Optional.of(parser.get());
    } catch (IllegalArgumentException refusal) {
      // A NumberFormatException, say, would be the JDK's words.
      assertThat(refusal).isExactlyInstanceOf(IllegalArgumentException.class);
      assertThat(refusal.getStackTrace()[0].getClassName()).startsWith("io.ringcall.");
      return Optional.empty();
    }
  }

  private static Stream<byte[]> texts(String... texts) {
    return Stream.of(texts).map(text -> text.getBytes(UTF_8));
  }
}
