package io.ringcall.internal.payload;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/**
 * Numbers of 1, 2, 4 or 8 bytes in an array. With a constant size, each access compiles to one
 * comparison and one move, which is a third of what a {@code ByteBuffer} needs.
 */
final class LittleEndian {
  private static final VarHandle SHORTS = viewAs(short[].class);
  private static final VarHandle INTS = viewAs(int[].class);
  private static final VarHandle LONGS = viewAs(long[].class);

  private LittleEndian() {}

  static long getLong(byte[] array, int at) {
    return (long) LONGS.get(array, at);
  }

  static void putLong(byte[] array, int at, long value) {
    LONGS.set(array, at, value);
  }

  static void putInt(byte[] array, int at, int value) {
    INTS.set(array, at, value);
  }

  /** Keeps the sign. */
  static long get(byte[] array, int at, int bytes) {
    if (bytes == Long.BYTES) {
      return getLong(array, at);
    }
    if (bytes == Integer.BYTES) {
      return (int) INTS.get(array, at);
    }
    return bytes == Short.BYTES ? (short) SHORTS.get(array, at) : array[at];
  }

  static void put(byte[] array, int at, int bytes, long bits) {
    if (bytes == Long.BYTES) {
      putLong(array, at, bits);
    } else if (bytes == Integer.BYTES) {
      putInt(array, at, (int) bits);
    } else if (bytes == Short.BYTES) {
      SHORTS.set(array, at, (short) bits);
    } else {
      array[at] = (byte) bits;
    }
  }

  private static VarHandle viewAs(Class<?> arrayType) {
    return MethodHandles.byteArrayViewVarHandle(arrayType, ByteOrder.LITTLE_ENDIAN);
  }
}
