package io.ringcall.benchmarks.jmh;

import io.ringcall.Codec;
import io.ringcall.CodecRegistry;
import io.ringcall.DeviceFunction;
import io.ringcall.internal.payload.Payloads;
import io.ringcall.internal.payload.RemoteInterface;
import io.ringcall.internal.payload.SlotReader;
import io.ringcall.internal.payload.SlotWriter;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.Objects;
import java.util.stream.LongStream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;
import reactor.core.publisher.Mono;

/** Writes a call's arguments into a slot, and reads them back, as the two ends' loops do. */
public class Codecs extends Timed {
  private static final int SLOT_BYTES = 2048;
  private static final int LIST_LENGTH = 16;

  /** An everyday record. */
  public record Order(long id, String symbol, int quantity, double price) {}

  /** A method for each payload that has a standard layout. */
  public interface Methods {
    Mono<Void> scalars(int a, long b, double c);

    Mono<Void> record(Order order);

    Mono<Void> list(List<Order> orders);
  }

  @Param({"raw", "scalars", "record", "list"})
  public String payload = "";

  @SuppressWarnings("NullAway.Init") // JMH calls setUp first.
  private Slot<?> slot;

  @Setup
  public void setUp() {
    slot =
        switch (payload) {
          case "raw" ->
              new Slot<>(DeviceFunction.of(payload, Codec.bytes(), Codec.none()), new byte[32]);
          case "scalars" -> forMethod(19, 23_000L, 0.5);
          case "record" -> forMethod(order(1));
          case "list" ->
              forMethod(LongStream.range(0, LIST_LENGTH).mapToObj(Codecs::order).toList());
          default -> throw new IllegalArgumentException("there is no payload " + payload);
        };
  }

  @Benchmark
  public long encode() {
    return slot.encode();
  }

  @Benchmark
  public Object decode() {
    return slot.decode();
  }

  private Slot<Object[]> forMethod(Object... arguments) {
    return RemoteInterface.methods(Methods.class, CodecRegistry.empty()).stream()
        .filter(remote -> remote.method().getName().equals(payload))
        .map(remote -> new Slot<>(remote.function(), arguments))
        .findFirst()
        .orElseThrow();
  }

  private static Order order(long id) {
    return new Order(id, "RING", 100, 12.5);
  }

  private static final class Slot<A> {
    private final ByteBuffer buffer =
        ByteBuffer.allocateDirect(SLOT_BYTES).order(ByteOrder.LITTLE_ENDIAN);
    private final SlotWriter writer = new SlotWriter();
    private final SlotReader reader = new SlotReader();
    private final DeviceFunction<A, ?> function;
    private final A arguments;
    private final int length;

    Slot(DeviceFunction<A, ?> function, A arguments) {
      this.function = function;
      this.arguments = arguments;
      length = (int) encode();
      if (!Objects.deepEquals(decode(), arguments)) {
        throw new IllegalStateException(function + " decodes to something else");
      }
    }

    long encode() {
      writer.open(buffer, 0, SLOT_BYTES, SLOT_BYTES);
      Payloads.encodeArguments(function, arguments, writer);
      return writer.length();
    }

    A decode() {
      reader.open(buffer, 0, length);
      return Payloads.decodeArguments(function, reader);
    }
  }
}
