package io.ringcall.cli;

import io.ringcall.DeviceCallException;
import io.ringcall.server.Service;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.UnaryOperator;

/** The functions of CUDA-Q's test daemon, with its answers to short arguments, and its bridge's. */
final class DaemonFunctions {
  private static final int SHORT_ARGUMENTS = 1;
  private static final byte[] NO_RESULT = {};

  private final AtomicLong total = new AtomicLong();
  private final AtomicLong dispatched = new AtomicLong();

  Service service() {
    Map<String, UnaryOperator<byte[]>> handlers =
        Map.of(
            "addThem", DaemonFunctions::addThem,
            "noop", arguments -> NO_RESULT,
            "accumulate", this::accumulate,
            "sum", arguments -> littleEndian(new byte[Long.BYTES]).putLong(total.get()).array(),
            "rpc_increment", BuiltIns::increment);
    Service.Builder builder = Service.builder();
    handlers.forEach(
        (name, handler) ->
            builder.handleNow(
                BuiltIns.raw(name),
                arguments -> {
                  dispatched.incrementAndGet();
                  return handler.apply(arguments);
                }));
    return builder.build();
  }

  /** The requests that reached a function, which is what CUDA-Q counts. */
  long dispatched() {
    return dispatched.get();
  }

  private static byte[] addThem(byte[] arguments) {
    if (arguments.length < 2 * Integer.BYTES) {
      throw DeviceCallException.withStatus(
          SHORT_ARGUMENTS, "addThem takes 8 bytes, not " + arguments.length);
    }
    return BuiltIns.addThem(arguments);
  }

  private byte[] accumulate(byte[] arguments) {
    if (arguments.length >= Long.BYTES) {
      total.addAndGet(littleEndian(arguments).getLong());
    }
    return NO_RESULT;
  }

  private static ByteBuffer littleEndian(byte[] bytes) {
    return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
  }
}
