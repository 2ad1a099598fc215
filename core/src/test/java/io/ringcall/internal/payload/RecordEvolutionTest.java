package io.ringcall.internal.payload;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.ringcall.DeviceFunction;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Mono;

class RecordEvolutionTest {
  record Old(byte id) {}

  record New(byte id, Optional<String> email, Optional<Long> age) {}

  interface OldApi {
    Mono<Old> save(Map<String, List<Old>> users, int after);
  }

  interface NewApi {
    Mono<New> save(Map<String, List<New>> users, int after);
  }

  private static final Old OLD = new Old((byte) 1);
  private static final New FULL = new New((byte) 1, Optional.of("a@b"), Optional.of(3L));
  private static final New BARE = new New((byte) 1, Optional.empty(), Optional.empty());

  private final DeviceFunction<Object[], Object> older = Wire.function(OldApi.class, "save");
  private final DeviceFunction<Object[], Object> newer = Wire.function(NewApi.class, "save");

  @Test
  void anOldReaderSkipsNewComponents() {
    assertThat(Signature.of(newer).canCall(Signature.of(older))).isTrue();
    assertThat(Wire.decode(older, Wire.encode(newer, Map.of("k", List.of(FULL, BARE)), 9)))
        .containsExactly(Map.of("k", List.of(OLD, OLD)), 9);
    String result = Wire.written(writer -> Payloads.encodeResult(newer, null, FULL, writer));
    assertThat(Payloads.decodeResult(older, null, Wire.reader(result))).isEqualTo(OLD);
  }

  @Test
  void aNewReaderSeesMissingComponentsEmpty() {
    assertThat(Signature.of(older).canCall(Signature.of(newer))).isTrue();
    assertThat(Wire.decode(newer, Wire.encode(older, Map.of("k", List.of(OLD, OLD)), 9)))
        .containsExactly(Map.of("k", List.of(BARE, BARE)), 9);
  }

  @Test
  void aMissingRequiredComponentIsAnError() {
    assertThatThrownBy(() -> Payloads.decodeResult(newer, null, Wire.reader("0000000000000000")))
        .hasMessageContaining("component New.id");
  }
}
