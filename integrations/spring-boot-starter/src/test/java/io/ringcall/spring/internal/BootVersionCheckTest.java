package io.ringcall.spring.internal;

import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatNoException;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BootVersionCheckTest {
  @ParameterizedTest
  @ValueSource(strings = {"2.7.18", "3.0.0", "3.4.13"})
  void namesTheMinimumToAnOlderBoot(String version) {
    assertThatIllegalStateException()
        .isThrownBy(() -> BootVersionCheck.check(version))
        .withMessageContainingAll("needs Spring Boot 3.5 or later", version);
  }

  @ParameterizedTest
  @ValueSource(strings = {"3.5.0", "3.10.0", "4.0.0-M1", "10.0.0"})
  void takesTheRest(String version) {
    assertThatNoException().isThrownBy(() -> BootVersionCheck.check(version));
  }
}
