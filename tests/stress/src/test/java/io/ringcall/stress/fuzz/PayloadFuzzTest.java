package io.ringcall.stress.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import io.ringcall.CodecRegistry;
import io.ringcall.DeviceFunction;
import io.ringcall.ResultLength;
import io.ringcall.internal.payload.PayloadException;
import io.ringcall.internal.payload.Payloads;
import io.ringcall.internal.payload.RemoteInterface;
import io.ringcall.internal.payload.RemoteMethod;
import io.ringcall.internal.payload.SlotReader;
import io.ringcall.internal.payload.SlotWriter;
import io.ringcall.internal.wire.Body;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.DayOfWeek;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.params.provider.MethodSource;
import reactor.core.publisher.Mono;

/** Any bytes, read in every layout, are refused or give a value that travels unchanged. */
class PayloadFuzzTest {
  public record Line(String text, DayOfWeek day, Optional<BigDecimal> price) {}

  public record Order(UUID id, Instant at, List<Line> lines, Optional<List<Short>> later) {}

  public interface Everything {
    Mono<Void> arrays(boolean[] a, byte[] b, short[] c, int[] d, long[] e, float[] f, double[] g);

    Mono<Void> maps(Map<String, List<Optional<Long>>> byName, Map<Line, Boolean> byLine);

    Mono<Void> order(Order order);

    Mono<int[]> scalars(boolean a, long b, byte c, double d, short e, float f, @ResultLength int g);
  }

  private static final int OFFSET = 3;
  private static final List<RemoteMethod> METHODS =
      RemoteInterface.methods(Everything.class, CodecRegistry.empty());

  @MethodSource("payloads")
  @FuzzTest
  void payload(byte[] payload) {
    for (RemoteMethod method : METHODS) {
      Object[] arguments;
      try {
        arguments = decode(method.function(), payload);
      } catch (PayloadException refused) {
        assertThat(refused).hasMessageContaining(method.method().getName()).hasNoCause();
        continue;
      }
      assertThat(decode(method.function(), encode(method, arguments))).isEqualTo(arguments);
    }
  }

  static Stream<byte[]> payloads() {
    Line line = new Line("é", DayOfWeek.MONDAY, Optional.of(new BigDecimal("-1.5")));
    return Stream.of(
            encode(
                METHODS.get(0),
                new boolean[9],
                new byte[1],
                new short[1],
                new int[1],
                new long[1],
                new float[1],
                new double[1]),
            encode(METHODS.get(1), Map.of("k", List.of(Optional.of(1L))), Map.of(line, true)),
            encode(
                METHODS.get(2),
                new Order(new UUID(1, 2), Instant.MAX, List.of(line), Optional.empty())),
            encode(METHODS.get(3), true, 1L, (byte) 2, 3.0, (short) 4, 5f, 6))
        .flatMap(whole -> Stream.of(whole, Arrays.copyOf(whole, whole.length - 1)));
  }

  private static Object[] decode(DeviceFunction<Object[], Object> function, byte[] payload) {
    SlotReader reader = new SlotReader();
    reader.open(
        Body.allocate(OFFSET + payload.length).put(OFFSET, payload), OFFSET, payload.length);
    return Payloads.decodeArguments(function, reader);
  }

  private static byte[] encode(RemoteMethod method, Object... arguments) {
    SlotWriter writer = new SlotWriter();
    writer.open(Body.allocate(0), 0, 0, 1 << 20);
    Payloads.encodeArguments(method.function(), arguments, writer);
    ByteBuffer written = writer.overflow();
    return Body.copy(written, 0, (int) writer.length()).array();
  }
}
