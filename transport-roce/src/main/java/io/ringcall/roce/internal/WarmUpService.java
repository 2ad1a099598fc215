package io.ringcall.roce.internal;

import io.ringcall.Codec;
import io.ringcall.DeviceFunction;
import io.ringcall.FunctionPrefix;
import io.ringcall.internal.Log;
import io.ringcall.internal.payload.Payloads;
import io.ringcall.internal.payload.SlotReader;
import io.ringcall.internal.payload.SlotWriter;
import io.ringcall.internal.service.Handler;
import io.ringcall.internal.service.HandlerTable;
import io.ringcall.internal.wire.Body;
import io.ringcall.server.Service;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/** A service with another's functions, codecs and kinds of handler, and none of its code. */
record WarmUpService(Service service, List<DeviceFunction<?, ?>> functions) {
  /** Each function is called with this many zeros, which the smallest FPGA slot holds. */
  static final int PAYLOAD_LENGTH = 64;

  private static final String PREFIX = "ringcall.warm-up.";
  private static final DeviceFunction<byte[], byte[]> ADD =
      DeviceFunction.of(PREFIX + "add", Codec.bytes(), Codec.bytes());
  private static final DeviceFunction<byte[], byte[]> ECHO =
      DeviceFunction.of(PREFIX + "echo", Codec.bytes(), Codec.bytes());

  /** Takes the path by which any interface's methods are invoked. */
  @FunctionPrefix(PREFIX)
  interface Adder {
    Mono<Integer> add(int a, int b);
  }

  static WarmUpService imitating(HandlerTable real) {
    List<DeviceFunction<?, ?>> functions = new ArrayList<>(List.of(ADD, ECHO));
    Service.Builder builder =
        Service.builder()
            .add(Adder.class, (a, b) -> Mono.just(a + b))
            .handleNow(ECHO, bytes -> bytes);
    for (Handler<?, ?> handler : real.all()) {
      try {
        if (!handler.kind().streams() && imitate(handler, builder)) {
          functions.add(handler.function());
        }
      } catch (RuntimeException e) {
        Log.debug(handler.name() + " is left out of the warm-up, as its codecs refuse zeros: " + e);
      }
    }
    return new WarmUpService(builder.build(), functions);
  }

  /** False if the result would not fit a reply. */
  private static <A extends @Nullable Object, R> boolean imitate(
      Handler<A, R> handler, Service.Builder builder) {
    DeviceFunction<A, R> function = handler.function();
    A argument = readZeros(PAYLOAD_LENGTH, reader -> Payloads.decodeArguments(function, reader));
    R result = blankResult(function, argument);
    if (result != null) {
      SlotWriter writer = new SlotWriter();
      writer.open(Body.allocate(PAYLOAD_LENGTH), 0, PAYLOAD_LENGTH, PAYLOAD_LENGTH);
      Payloads.encodeResult(function, argument, result, writer);
      if (writer.exceeded()) {
        return false;
      }
    }
    switch (handler.mode()) {
      case NOW -> builder.handleNow(function, ignored -> result);
      case REACTIVE -> builder.handle(function, ignored -> Mono.justOrEmpty(result));
      case BLOCKING -> builder.handleBlocking(function, ignored -> result);
    }
    return true;
  }

  private static <A extends @Nullable Object, R> R blankResult(
      DeviceFunction<A, R> function, A argument) {
    try {
      return readZeros(PAYLOAD_LENGTH, function.result()::decode);
    } catch (RuntimeException needsItsLengthFromTheArguments) {
      return readZeros(0, reader -> Payloads.decodeResult(function, argument, reader));
    }
  }

  private static <T extends @Nullable Object> T readZeros(
      int length, Function<SlotReader, T> decode) {
    SlotReader reader = new SlotReader();
    reader.open(Body.allocate(length), 0, length);
    try {
      return decode.apply(reader);
    } finally {
      reader.close();
    }
  }
}
