package io.ringcall.internal.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.ringcall.Dialect;
import io.ringcall.Options;
import io.ringcall.client.Device;
import io.ringcall.internal.transport.Transports;
import io.ringcall.server.Server;
import io.ringcall.server.Service;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OptionsTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          localhost:7000                   | cpu-roce://, local://, rdma://, roce://, shm://, tcp://, tls://, udp://
          http://localhost:7000            | unknown scheme 'http'; the schemes are cpu-roce://
          udp://localhost                  | takes host:port
          udp://::1:7000                   | an IPv6 host in brackets
          udp://localhost:70000            | port 70000 is outside 0 to 65535
          udp://localhost:0                | the service's real port
          shm://../x                       | a name of 1 to 64 letters
          local://a?slot=4                 | unknown option 'slot'; the options are slots, slot-size, timeout
          local://a?slots                  | option slots needs =VALUE
          local://a?slots=0                | option slots cannot be '0': it takes a whole number from 1 to 16384
          local://a?slots=1&slots=2        | option slots is given twice
          local://a?timeout=5              | a duration with its unit
          local://a?timeout=-1s            | option timeout cannot be '-1s'
          local://a?timeout=999999999999d  | to 30d
          local://a?max-message=1.3B       | such as 2048, 64KiB or 4MiB
          local://a?idle=busy              | one of spin, sleep, adaptive
          local://a?slot-size=32           | minimum is 64
          local://a?dialect=plain          | local:// cannot carry the
          local://a?allow=10.0.0.0/33      | networks such as
          local://a?dir=                   | some text on one line
          local://a?dcsp=1                 | unknown option 'dcsp'
          local://a?tls=true               | does not use TLS
          roce://localhost:1?tls=true      | add io.ringcall:ringcall-transport-roce
          udp://localhost:1?tls-cert=a.pem | does not use TLS
          tcp://localhost:1                | add io.ringcall:ringcall-transport-netty-tcp
          """)
  void aBadAddressSaysWhatWouldBeRight(String address, String advice) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Device.at(address))
        .withMessageContaining(advice);
  }

  @Test
  void aServerRefusesWhatItCouldNotHonour() {
    Service empty = Service.builder().build();

    assertThatIllegalArgumentException()
        .isThrownBy(Server.bind("local://a,b", empty)::block)
        .withMessageContaining("one address");
    assertThatIllegalArgumentException()
        .isThrownBy(Server.bind("local://a?message-budget=1MiB", empty)::block)
        .withMessageContainingAll("1048576", "4194304", "max-message");
  }

  @Test
  void readsValuesAsPeopleTypeThem() {
    Location location =
        Transports.locate(
            " CPU_ROCE://[::1]:1/, cpu-roce://b:2?timeout=1.5S&max-message=2 MB&idle=SPIN&loops=0x1F&loop=/a+b%26c& ");
    Settings settings = Settings.forDevice(location, Options.defaults());

    assertThat(location.addresses()).hasToString("[cpu-roce://[::1]:1, cpu-roce://b:2]");
    assertThat(settings.get(Option.TIMEOUT)).isEqualTo(Duration.ofMillis(1500));
    assertThat(settings.get(Option.MAX_MESSAGE)).isEqualTo(2 << 20);
    assertThat(settings.get(Option.LOOPS)).isEqualTo(31);
    assertThat(settings.get(Option.LOOP)).isEqualTo("/a+b&c");
  }

  @Test
  void thePlainDialectHasFewerSlots() {
    Settings settings = Settings.forDevice(Transports.locate("udp://a:1"), Options.defaults());

    assertThat(settings.slots(settings.dialect())).isEqualTo(64);
  }

  @Test
  void theAddressOverridesTheBuilder() {
    Options options = Options.builder().slots(8).timeout(Duration.ofMillis(250)).build();
    Settings settings = Settings.forDevice(Transports.locate("local://a?slots=2"), options);

    assertThat(settings.slots(Dialect.NATIVE)).isEqualTo(2);
    assertThat(settings.get(Option.TIMEOUT)).isEqualTo(Duration.ofMillis(250));
  }

  @ParameterizedTest
  @CsvSource({
    "10.0.0.0/8, 10.255.0.1, true",
    "10.0.0.0/9, 10.128.0.0, false",
    "0.0.0.0/0, 192.0.2.1, true",
    "0.0.0.0/0, ::1, false",
    "192.0.2.1, 192.0.2.0, false",
    "2001:db8::/32, 2001:db8:1::1, true"
  })
  void networksContainTheirAddresses(String network, String ip, boolean inside) {
    assertThat(Network.parse(network).contains(Values.ip(ip))).isEqualTo(inside);
  }

  @Test
  void everyOptionInTheManualIsKnownWithoutItsTransport() throws IOException {
    List<String> names =
        Files.readAllLines(Path.of("../docs/configuration.md")).stream()
            .filter(line -> line.matches("\\| `.*` \\| \\[.*"))
            .flatMap(line -> Pattern.compile("`([a-z-]+)`").matcher(line).results())
            .map(name -> name.group(1))
            .toList();

    assertThat(names).contains("dir", "tls-cert", "mtu");
    assertThat(Transports.catalog().options()).map(Option::name).containsAll(names);
  }
}
