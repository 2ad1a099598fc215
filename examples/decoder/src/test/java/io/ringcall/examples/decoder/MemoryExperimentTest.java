package io.ringcall.examples.decoder;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.ringcall.examples.decoder.MemoryExperiment.Result;
import io.ringcall.server.Server;
import java.util.List;
import org.junit.jupiter.api.Test;

class MemoryExperimentTest {
  private static final String PATIENT = "--cudaq-device-call-timeout-ms=90000";

  @Test
  void belowThresholdTheErrorRateFallsWithDistance() {
    List<Result> results =
        MemoryExperiment.run("--shots=2000", "--cudaq-device-call-slots=8", PATIENT);
    assertThat(results).extracting(Result::distance).containsExactly(3, 5, 7);
    assertThat(results.get(0).errors()).isGreaterThan(results.get(1).errors());
    assertThat(results.get(1).errors()).isGreaterThan(results.get(2).errors());
    assertThat(results.get(2).errorRate()).isLessThan(0.01);
    assertThat(results.get(0).roundTripNanos()).hasSize(2000 * 5).isSorted();
  }

  @Test
  void theChannelDoesNotChangeTheOutcome() {
    try (Server server = DecodingServer.bind("udp://127.0.0.1:0").block()) {
      assertThat(errorsOver(server.address()))
          .isEqualTo(errorsOver("host-dispatch"))
          .doesNotContain(0L);
    }
  }

  @Test
  void aBadOptionIsNamed() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> MemoryExperiment.run("--noise=2"))
        .withMessage("--noise cannot be '2': it takes a number from 0 to 1");
  }

  private static List<Long> errorsOver(String channel) {
    return MemoryExperiment.run(
            "--shots=60", "--noise=0.05", "--cudaq-device-call", channel, PATIENT)
        .stream()
        .map(Result::errors)
        .toList();
  }
}
