package io.ringcall.roce.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.ringcall.Options;
import io.ringcall.client.Device;
import io.ringcall.internal.config.Option;
import io.ringcall.internal.config.Settings;
import io.ringcall.internal.transport.Transports;
import java.io.IOException;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RoceOptionsTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          local://a?local-ip=localhost         | a numeric IP address
          local://a?dscp=64                    | from 0 to 63
          local://a?tls-client-auth=always     | one of none, optional, required
          roce://localhost:1?tls-cert=a.pem    | does not use TLS
          cpu-roce://localhost:1?tls=true      | does not use TLS
          roce://localhost:1?dialect=plain     | roce:// cannot carry the
          """)
  void aBadValueSaysWhatWouldBeRight(String address, String advice) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Device.at(address))
        .withMessageContaining(advice);
  }

  @Test
  void theBuilderChecksAndTheTransportReads() {
    assertThatIllegalArgumentException().isThrownBy(() -> Options.builder().mtu(1000));

    Settings settings =
        Settings.forServer(
            Transports.locate("cpu-roce://localhost:1?remote-qp=0x1F"),
            Options.builder().mtu(1024).build());

    assertThat(settings.get(RoceOptions.REMOTE_QP)).isEqualTo(31);
    assertThat(settings.get(RoceOptions.MTU)).isEqualTo(1024);
  }

  /** Here, since this module has every transport on its class path. */
  @Test
  void everyOptionIsOnTheBuilderAndInTheManual() throws IOException {
    String manual = Files.readString(Path.of("../docs/configuration.md"));
    List<String> methods =
        Arrays.stream(Options.Builder.class.getMethods())
            .map(Method::getName)
            .map(name -> name.toLowerCase(Locale.ROOT))
            .toList();

    for (Option<?> option : Transports.catalog().options()) {
      assertThat(manual).contains("`" + option + "`");
      assertThat(methods).anyMatch(name -> name.startsWith(option.name().replace("-", "")));
    }
  }
}
