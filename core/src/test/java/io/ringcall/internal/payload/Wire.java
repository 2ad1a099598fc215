package io.ringcall.internal.payload;

import io.ringcall.CodecRegistry;
import io.ringcall.DeviceFunction;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.HexFormat;
import java.util.function.Consumer;

/** Payloads as hex, written into a dirty slot at an odd offset, as a transport might offer one. */
final class Wire {
  static final int OFFSET = 3;
  static final byte DIRT = (byte) 0xEE;

  private Wire() {}

  static ByteBuffer slot(int capacity) {
    ByteBuffer buffer = ByteBuffer.allocateDirect(OFFSET + capacity).order(ByteOrder.LITTLE_ENDIAN);
    for (int i = 0; i < buffer.capacity(); i++) {
      buffer.put(i, DIRT);
    }
    return buffer;
  }

  static String hex(ByteBuffer buffer, int offset, long length) {
    byte[] bytes = new byte[(int) length];
    buffer.get(offset, bytes);
    return HexFormat.of().formatHex(bytes);
  }

  static String written(Consumer<SlotWriter> encoder) {
    return written(256, encoder);
  }

  static String written(int capacity, Consumer<SlotWriter> encoder) {
    ByteBuffer slot = slot(capacity);
    SlotWriter writer = new SlotWriter();
    writer.open(slot, OFFSET, capacity, 1 << 20);
    encoder.accept(writer);
    ByteBuffer overflow = writer.overflow();
    return overflow == null
        ? hex(slot, OFFSET, writer.length())
        : hex(overflow, 0, writer.length());
  }

  /** Spaces in {@code hex} are ignored. Dirt follows the payload, for a careless reader to find. */
  static SlotReader reader(String hex) {
    byte[] bytes = HexFormat.of().parseHex(hex.replace(" ", ""));
    SlotReader reader = new SlotReader();
    reader.open(slot(bytes.length + 16).put(OFFSET, bytes), OFFSET, bytes.length);
    return reader;
  }

  static DeviceFunction<Object[], Object> function(Class<?> type, String name) {
    return method(type, name, CodecRegistry.empty()).function();
  }

  static RemoteMethod method(Class<?> type, String name, CodecRegistry codecs) {
    return RemoteInterface.methods(type, codecs).stream()
        .filter(method -> method.method().getName().equals(name))
        .findFirst()
        .orElseThrow();
  }

  static String encode(DeviceFunction<Object[], Object> function, Object... arguments) {
    return written(writer -> Payloads.encodeArguments(function, arguments, writer));
  }

  static Object[] decode(DeviceFunction<Object[], Object> function, String hex) {
    return Payloads.decodeArguments(function, reader(hex));
  }
}
