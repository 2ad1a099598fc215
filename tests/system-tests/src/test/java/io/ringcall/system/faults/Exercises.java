package io.ringcall.system.faults;

import static io.ringcall.contract.Ends.HELD;
import static io.ringcall.contract.Ends.basics;
import static io.ringcall.contract.Ends.intFunction;

import io.ringcall.Codec;
import io.ringcall.DeviceCallException;
import io.ringcall.DeviceFunction;
import io.ringcall.Out;
import io.ringcall.SharedBuffer;
import io.ringcall.server.Service;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** The service of the fault tests and the soak. It also has those of {@link Ends#basics}. */
public final class Exercises {
  /** That many bytes, as {@link #pattern} makes them. */
  public static final DeviceFunction<Integer, byte[]> MAKE = bytesFunction("make");

  /** The same, from another thread. */
  public static final DeviceFunction<Integer, byte[]> MAKE_LATER = bytesFunction("makeLater");

  /** An endless stream of items of that many bytes. */
  public static final DeviceFunction<Integer, byte[]> CHUNKS = bytesFunction("chunks");

  /** The same, from another thread. */
  public static final DeviceFunction<Integer, byte[]> CHUNKS_LATER = bytesFunction("chunksLater");

  /** Its argument, after up to 15 ms. */
  public static final DeviceFunction<Integer, Integer> DELAY = intFunction("delay");

  /** Its argument, from the blocking pool. */
  public static final DeviceFunction<Integer, Integer> BLOCKING = intFunction("blocking");

  /** Fails with its argument as the status. */
  public static final DeviceFunction<Integer, Integer> REFUSE = intFunction("refuse");

  /** An endless stream that counts from its argument. */
  public static final DeviceFunction<Integer, Integer> COUNT = intFunction("count");

  /** How many calls of {@link Ends#HELD}, which never answers, have started. */
  static final DeviceFunction<Integer, Integer> HELD_SO_FAR = intFunction("heldSoFar");

  private Exercises() {}

  public interface Inverter {
    Mono<Void> invert(@Out SharedBuffer bytes);
  }

  private static Mono<Void> invertLater(SharedBuffer buffer) {
    ByteBuffer view = buffer.bytes();
    return Mono.delay(Duration.ofMillis(view.capacity() & 3))
        .doOnNext(
            tick ->
                IntStream.range(0, view.capacity()).forEach(i -> view.put(i, (byte) ~view.get(i))))
        .then();
  }

  public static Service service() {
    AtomicInteger held = new AtomicInteger();
    return basics()
        .handle(HELD, n -> Mono.<Integer>never().doOnSubscribe(ignored -> held.incrementAndGet()))
        .handleNow(HELD_SO_FAR, n -> held.get())
        .handleNow(MAKE, Exercises::pattern)
        .handle(MAKE_LATER, n -> Mono.delay(Duration.ofMillis(1)).map(tick -> pattern(n)))
        .handleStream(CHUNKS, Exercises::chunks)
        .handleStream(CHUNKS_LATER, n -> chunks(n).subscribeOn(Schedulers.parallel()))
        .handle(DELAY, n -> Mono.delay(Duration.ofMillis(n & 15)).thenReturn(n))
        .handleBlocking(BLOCKING, n -> n)
        .add(Inverter.class, Exercises::invertLater)
        .handle(REFUSE, n -> Mono.error(DeviceCallException.withStatus(n, "on purpose")))
        .handleStream(COUNT, n -> Flux.range(0, Integer.MAX_VALUE).map(i -> n + i))
        .build();
  }

  /** Bytes that depend on their number and their place, and are cheap to make. */
  public static byte[] pattern(int length) {
    byte[] bytes = new byte[length];
    for (int i = 0; i + Long.BYTES <= length; i += Long.BYTES) {
      bytes[i] = (byte) (length + i + (i >> 8) + (i >> 16));
    }
    return bytes;
  }

  private static Flux<byte[]> chunks(int length) {
    return Mono.fromCallable(() -> pattern(length)).repeat();
  }

  private static DeviceFunction<Integer, byte[]> bytesFunction(String name) {
    return DeviceFunction.of(name, Codec.of(Integer.class), Codec.bytes());
  }
}
