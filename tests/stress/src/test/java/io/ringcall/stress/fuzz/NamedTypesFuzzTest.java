package io.ringcall.stress.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import io.ringcall.CodecRegistry;
import io.ringcall.DeviceFunction;
import io.ringcall.internal.payload.Evolution;
import io.ringcall.internal.payload.MismatchException;
import io.ringcall.internal.payload.PayloadException;
import io.ringcall.internal.payload.Payloads;
import io.ringcall.internal.payload.RemoteInterface;
import io.ringcall.internal.payload.Signature;
import io.ringcall.internal.payload.SlotReader;
import io.ringcall.internal.payload.SlotWriter;
import io.ringcall.internal.wire.Body;
import java.math.BigInteger;
import java.net.URI;
import java.nio.ByteBuffer;
import java.time.DayOfWeek;
import java.time.Duration;
import java.time.MonthDay;
import java.time.OffsetTime;
import java.time.Period;
import java.time.Year;
import java.time.YearMonth;
import java.time.ZonedDateTime;
import java.util.Arrays;
import java.util.Collections;
import java.util.Currency;
import java.util.Date;
import java.util.EnumSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * The readers that come with names: null, recursion, subtypes, classes, exceptions and versions.
 */
@SuppressWarnings("serial")
class NamedTypesFuzzTest {
  public sealed interface Value {}

  public record Times(
      ZonedDateTime a, OffsetTime b, Duration c, Period d, Year e, YearMonth f, MonthDay g, Date h)
      implements Value {}

  public record Others(char a, BigInteger b, URI c, ByteBuffer d, Currency e) implements Value {}

  public record Node(
      Long id,
      Set<Value> values,
      SortedMap<String, Value> named,
      EnumSet<DayOfWeek> days,
      Map<Integer, Byte> counts)
      implements Value {}

  public static final class Refused extends Exception {
    Bean bean;
  }

  public static final class Bean {
    String[] names;
    Value value;
  }

  public interface Api {
    Node echo(Node node, Integer more) throws Refused;
  }

  private static final DeviceFunction<Object[], Object> ECHO =
      RemoteInterface.methods(Api.class, CodecRegistry.empty()).get(0).function();
  private static final Node NODE = node();

  @MethodSource("payloads")
  @FuzzTest
  void namedPayload(byte[] payload) {
    unlessRefused(
        payload,
        reader -> {
          Object node = Payloads.decodeResult(ECHO, null, reader);
          byte[] again = written(writer -> Payloads.encodeResult(ECHO, null, node, writer));
          assertThat(Payloads.decodeResult(ECHO, null, readerOf(again))).isEqualTo(node);
        });
    unlessRefused(payload, Payloads.errorsOf(ECHO)::read);
    unlessRefused(
        payload,
        reader -> {
          reader.expectNullArgument();
          assertThat(Payloads.decodeArguments(ECHO, reader)).hasSize(2);
        });
  }

  /** A service's signature, a zero byte, and a result in that service's layout. */
  @MethodSource("versions")
  @FuzzTest
  void version(byte[] bytes) {
    int end = 0;
    while (end < bytes.length && bytes[end] != 0) {
      end++;
    }
    DeviceFunction<Object[], Object> resolved;
    try {
      resolved = Evolution.byName(ECHO, Signature.parse(new String(bytes, 0, end, UTF_8)));
    } catch (IllegalArgumentException | MismatchException refused) {
      assertThat(refused.getStackTrace())
          .satisfiesAnyOf(
              frames -> assertThat(frames).isEmpty(),
              frames -> assertThat(frames[0].getClassName()).startsWith("io.ringcall."));
      return;
    }
    byte[] payload = Arrays.copyOfRange(bytes, Math.min(end + 1, bytes.length), bytes.length);
    unlessRefused(
        payload,
        reader ->
            assertThat(Payloads.decodeResult(resolved, null, reader)).isInstanceOf(Node.class));
    unlessRefused(payload, Payloads.errorsOf(resolved)::read);
    unlessRefused(
        payload,
        unused ->
            written(writer -> Payloads.encodeArguments(resolved, new Object[] {NODE, 1}, writer)));
  }

  static Stream<byte[]> payloads() {
    Refused refused = new Refused();
    refused.bean = new Bean();
    refused.bean.names = new String[] {null, "a"};
    refused.bean.value = NODE;
    return Stream.of(
            written(writer -> Payloads.encodeResult(ECHO, null, NODE, writer)),
            written(writer -> Payloads.encodeArguments(ECHO, new Object[] {NODE, null}, writer)),
            written(writer -> Payloads.errorsOf(ECHO).write(refused, writer)))
        .flatMap(whole -> Stream.of(whole, Arrays.copyOf(whole, whole.length - 1)));
  }

  static Stream<byte[]> versions() {
    String own = Signature.of(ECHO).withNames();
    byte[] result = written(writer -> Payloads.encodeResult(ECHO, null, NODE, writer));
    return Stream.of(
            own,
            own.replace("id: i64", "key: f64"),
            own.replace("values: ", "extras: ").replace("named: ", "values#: "))
        .map(text -> text.getBytes(UTF_8))
        .map(
            text ->
                ByteBuffer.allocate(text.length + 1 + result.length)
                    .put(text)
                    .put((byte) 0)
                    .put(result)
                    .array());
  }

  private static Node node() {
    ZonedDateTime time = ZonedDateTime.parse("2024-02-29T01:02:03+01:00[Europe/Paris]");
    Times times =
        new Times(
            time,
            time.toOffsetDateTime().toOffsetTime(),
            Duration.ofMillis(-1),
            Period.ofDays(1),
            Year.from(time),
            YearMonth.from(time),
            MonthDay.from(time),
            Date.from(time.toInstant()));
    Others others =
        new Others(
            'é',
            BigInteger.TEN,
            URI.create("urn:a"),
            ByteBuffer.allocate(2),
            Currency.getInstance("EUR"));
    Node leaf =
        new Node(
            null,
            null,
            new TreeMap<>(Map.of("a", others)),
            null,
            Collections.singletonMap(null, (byte) 1));
    return new Node(
        1L,
        new LinkedHashSet<>(List.of(times, leaf)),
        null,
        EnumSet.of(DayOfWeek.MONDAY),
        Map.of());
  }

  private static void unlessRefused(byte[] payload, Consumer<SlotReader> use) {
    try {
      use.accept(readerOf(payload));
    } catch (PayloadException refused) {
      assertThat(refused).hasNoCause();
    }
  }

  private static SlotReader readerOf(byte[] payload) {
    SlotReader reader = new SlotReader();
    reader.carryNull(true);
    reader.open(Body.allocate(payload.length).put(0, payload), 0, payload.length);
    return reader;
  }

  private static byte[] written(Consumer<SlotWriter> encoder) {
    SlotWriter writer = new SlotWriter();
    writer.carryNull(true);
    writer.open(Body.allocate(0), 0, 0, 1 << 24);
    encoder.accept(writer);
    return writer.length() == 0
        ? new byte[0]
        : Body.copy(writer.overflow(), 0, (int) writer.length()).array();
  }
}
