package io.ringcall.internal.udp;

import static org.assertj.core.api.Assertions.assertThat;

import io.ringcall.contract.PlainContract;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class UdpContractTest extends PlainContract {
  @Override
  protected String listenAddress() {
    return "udp://127.0.0.1:0";
  }

  @ParameterizedTest
  @CsvSource({
    "'', 64",
    "slots=256, 89",
    "slot-size=8KiB, 9",
    "slot-size=65507, 1",
    "slots=256&whole-ring=true, 256"
  })
  void aCallerSendsNoMoreThanASocketHoldsUnlessTheServiceIsSafe(String query, int inFlight) {
    assertThat(pair(basics().build(), query).stats().slots()).isEqualTo(inFlight);
  }
}
