package io.ringcall.cli;

import io.ringcall.DeviceFunction;
import java.util.Arrays;
import java.util.function.UnaryOperator;

/**
 * What {@code bench} calls, and what each reply must be. A request holds its sequence number, so a
 * reply that reaches the wrong caller is noticed.
 */
record Workload(
    DeviceFunction<byte[], byte[]> function, int payloadBytes, UnaryOperator<byte[]> replyTo) {
  static Workload named(String name, int payloadBytes) {
    DeviceFunction<byte[], byte[]> function = BuiltIns.raw(name);
    return switch (name) {
      case "echo" -> new Workload(function, payloadBytes, request -> request);
      case "rpc_increment" ->
          new Workload(function, payloadBytes, request -> BuiltIns.increment(request.clone()));
      case "addThem" -> new Workload(function, 2 * Integer.BYTES, BuiltIns::addThem);
      default ->
          throw new IllegalArgumentException(
              "--function cannot be " + name + ": it takes echo, rpc_increment or addThem");
    };
  }

  byte[] request(long sequence) {
    byte[] request = new byte[payloadBytes];
    for (int i = 0; i < request.length; i++) {
      request[i] = (byte) ((sequence >>> (i % Long.BYTES * Byte.SIZE)) + i);
    }
    return request;
  }

  boolean isRight(byte[] request, byte[] reply) {
    return Arrays.equals(reply, replyTo.apply(request));
  }
}
