package io.ringcall.cli;

import io.ringcall.Codec;
import io.ringcall.DeviceCallException;
import io.ringcall.DeviceFunction;
import io.ringcall.internal.payload.Shape.Primitive;
import io.ringcall.internal.payload.Signature;
import io.ringcall.server.Service;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import reactor.core.publisher.Mono;

/** The functions that {@code serve} offers. All callers of one instance share its total. */
final class BuiltIns {
  static final DeviceFunction<byte[], byte[]> ECHO = raw("echo");
  static final DeviceFunction<byte[], byte[]> INCREMENT = raw("rpc_increment");
  static final DeviceFunction<Void, Void> NOOP =
      DeviceFunction.of("noop", Codec.none(), Codec.none());
  static final DeviceFunction<Long, Void> ACCUMULATE =
      DeviceFunction.of("accumulate", Codec.of(long.class), Codec.none());
  static final DeviceFunction<Void, Long> SUM =
      DeviceFunction.of("sum", Codec.none(), Codec.of(long.class));
  static final DeviceFunction<Integer, Integer> DELAY =
      DeviceFunction.of("delay", Codec.of(int.class), Codec.of(int.class));
  static final DeviceFunction<Integer, Void> FAIL =
      DeviceFunction.of("fail", Codec.of(int.class), Codec.none());

  /** The status for an argument that is out of range. */
  static final int BAD_VALUE = 1;

  /** An interface, since only a method has two parameters in its signature. */
  interface Calculator {
    Mono<Integer> addThem(int a, int b);
  }

  private final AtomicLong total = new AtomicLong();

  Service service() {
    return Service.builder()
        .add(Calculator.class, (a, b) -> Mono.just(a + b))
        .handleNow(NOOP, none -> null)
        .handleNow(
            ACCUMULATE,
            amount -> {
              total.addAndGet(amount);
              return null;
            })
        .handleNow(SUM, none -> total.get())
        .handleNow(INCREMENT, BuiltIns::increment)
        .handleNow(ECHO, bytes -> bytes)
        .handle(DELAY, BuiltIns::delay)
        .handle(FAIL, BuiltIns::fail)
        .build();
  }

  /** The signatures by name, for the plain dialect, which has no table. */
  static Map<String, Signature> signatures() {
    Map<String, Signature> byName = new LinkedHashMap<>();
    byName.put(
        "addThem", new Signature(List.of(Primitive.I32, Primitive.I32), Primitive.I32, false));
    List.of(NOOP, ACCUMULATE, SUM, INCREMENT, ECHO, DELAY, FAIL)
        .forEach(function -> byName.put(function.name(), Signature.of(function)));
    return byName;
  }

  static DeviceFunction<byte[], byte[]> raw(String name) {
    return DeviceFunction.of(name, Codec.bytes(), Codec.bytes());
  }

  /** Adds 1 to each byte, in place. */
  static byte[] increment(byte[] bytes) {
    for (int i = 0; i < bytes.length; i++) {
      bytes[i]++;
    }
    return bytes;
  }

  /** {@code addThem} on a payload of at least 8 bytes. */
  static byte[] addThem(byte[] arguments) {
    ByteBuffer operands = ByteBuffer.wrap(arguments).order(ByteOrder.LITTLE_ENDIAN);
    int sum = operands.getInt() + operands.getInt();
    return ByteBuffer.allocate(Integer.BYTES).order(ByteOrder.LITTLE_ENDIAN).putInt(sum).array();
  }

  private static Mono<Integer> delay(int millis) {
    return millis < 0
        ? Mono.error(
            DeviceCallException.withStatus(BAD_VALUE, "delay takes 0 ms or more, not " + millis))
        : Mono.delay(Duration.ofMillis(millis)).thenReturn(millis);
  }

  private static Mono<Void> fail(int status) {
    if (status == 0) {
      return Mono.empty();
    }
    return Mono.error(
        status > 0
            ? DeviceCallException.withStatus(status, "failed on request")
            : DeviceCallException.withStatus(
                BAD_VALUE, "a handler's status must be positive, not " + status));
  }
}
