package io.ringcall.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.ringcall.Codec;
import io.ringcall.DeviceCallException;
import io.ringcall.DeviceCallException.Reason;
import io.ringcall.DeviceFunction;
import io.ringcall.client.Device;
import io.ringcall.internal.wire.Refusal;
import io.ringcall.internal.wire.Status;
import java.util.UUID;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import reactor.core.publisher.Mono;

class LateRefusalTest {
  private static final DeviceFunction<Integer, Integer> REFUSE =
      DeviceFunction.of("refuse", Codec.of(Integer.class), Codec.of(Integer.class));

  @ParameterizedTest
  @CsvSource({
    "local://%s, -11, UNAUTHENTICATED",
    "local://%s, -12, DENIED",
    "local://%s, -3, BAD_ARGUMENTS",
    "udp://127.0.0.1:0, -12, HANDLER_FAILED"
  })
  void keepsItsReasonForACallerThatKnowsItAndMayHaveRun(String address, int early, Reason reason) {
    Service service =
        Service.builder()
            .handle(REFUSE, status -> Mono.error(new Refusal(Status.late(status), "no")))
            .build();
    try (Server server = Server.bind(address.formatted(UUID.randomUUID()), service).block();
        Device device = Device.at(server.address() + "?timeout=1m")) {
      DeviceCallException failure =
          catchThrowableOfType(DeviceCallException.class, device.call(REFUSE, early)::block);

      assertThat(failure.reason()).isEqualTo(reason);
      assertThat(failure.mayHaveRun()).isTrue();
    }
  }
}
