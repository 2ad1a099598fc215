package io.ringcall.roce.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.ringcall.Codec;
import io.ringcall.DeviceFunction;
import io.ringcall.Options;
import io.ringcall.PayloadReader;
import io.ringcall.PayloadWriter;
import io.ringcall.ResultLength;
import io.ringcall.contract.Ends;
import io.ringcall.contract.Logged;
import io.ringcall.internal.config.Settings;
import io.ringcall.internal.transport.Transports;
import io.ringcall.server.Service;
import io.ringcall.server.Services;
import java.time.DayOfWeek;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

class FpgaWarmUpTest {
  interface Bits {
    Mono<boolean[]> bits(long id, @ResultLength int count);
  }

  private final AtomicInteger runs = new AtomicInteger();
  private final AtomicInteger encodings = new AtomicInteger();

  private final Codec<Long> counting =
      new Codec<>() {
        @Override
        public void encode(Long value, PayloadWriter writer) {
          encodings.incrementAndGet();
          writer.writeLong(value);
        }

        @Override
        public Long decode(PayloadReader reader) {
          return reader.readLong();
        }
      };

  private final Service real =
      Service.builder()
          .add(Bits.class, (id, count) -> Mono.just(new boolean[runs.incrementAndGet()]))
          .handleNow(DeviceFunction.of("own", counting, counting), v -> v + runs.incrementAndGet())
          .handleBlocking(Ends.SAME, value -> runs.incrementAndGet())
          .handleStream(Ends.HELD, value -> Flux.just(runs.incrementAndGet()))
          .handleNow(
              DeviceFunction.of("day", Codec.of(DayOfWeek.class), Codec.of(Integer.class)),
              day -> runs.incrementAndGet())
          .build();

  @Test
  void theImitationHasEachFunctionThatZerosCanCall() {
    assertThat(WarmUpService.imitating(Services.handlersOf(real)).functions())
        .extracting(DeviceFunction::name)
        .contains("bits", "own", "same")
        .doesNotContain("held", "day");
  }

  @Test
  void itRunsTheUsersCodecsAndNoneOfTheirHandlers() {
    WarmUpService imitation = WarmUpService.imitating(Services.handlersOf(real));
    int functions = imitation.functions().size();
    assertThat(Services.handlersOf(imitation.service()).all())
        .extracting(handler -> handler.function().id())
        .isEqualTo(imitation.functions().stream().map(DeviceFunction::id).toList());
    encodings.set(0);
    Settings settings =
        Settings.forServer(Transports.locate("udp://127.0.0.1:0"), Options.defaults());
    try (Logged logged = new Logged()) {
      long calls = new FpgaWarmUp(settings, false).rehearse("udp", imitation).block(Ends.PATIENCE);
      assertThat(calls).isPositive();
      assertThat(encodings.longValue()).isBetween(calls / functions, calls / functions + 1);
      assertThat(logged.containing("answering")).isEmpty();
    }
    assertThat(runs).hasValue(0);
  }
}
