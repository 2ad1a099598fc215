package io.ringcall.internal.payload;

import io.ringcall.internal.payload.Shape.Primitive;
import java.lang.reflect.Array;
import java.nio.ByteBuffer;

/** An array of primitives, as CUDA-Q's vector: a count, then the elements, with bits packed. */
final class ArrayLayout extends Layout {
  final Primitive element;
  private final int bitsEach;

  ArrayLayout(Primitive element) {
    super(new Shape.ArrayOf(element), Long.BYTES);
    this.element = element;
    this.bitsEach = element == Primitive.BOOL ? 1 : element.bytes() * Byte.SIZE;
  }

  @Override
  void write(Object array, SlotWriter writer) {
    writer.writeCount(Array.getLength(array));
    if (array instanceof byte[] bytes) {
      writer.writeArray(bytes);
    } else {
      writeElements(array, writer);
    }
  }

  @Override
  Object read(SlotReader reader) {
    return readElements(reader.readCountOfBits(bitsEach), reader);
  }

  long bytesOf(int length) {
    return ((long) length * bitsEach + Byte.SIZE - 1) / Byte.SIZE;
  }

  void writeElements(Object array, SlotWriter writer) {
    int length = Array.getLength(array);
    int at = writer.claim(bytesOf(length));
    if (at == SlotWriter.NOWHERE) {
      return;
    }
    ByteBuffer buffer = writer.buffer;
    switch (element) {
      case BOOL -> pack((boolean[]) array, buffer, at);
      case I8 -> buffer.put(at, (byte[]) array);
      case I16 -> {
        short[] values = (short[]) array;
        for (int i = 0; i < length; i++) {
          buffer.putShort(at + i * Short.BYTES, values[i]);
        }
      }
      case CHAR -> {
        char[] values = (char[]) array;
        for (int i = 0; i < length; i++) {
          buffer.putChar(at + i * Character.BYTES, values[i]);
        }
      }
      case I32 -> {
        int[] values = (int[]) array;
        for (int i = 0; i < length; i++) {
          buffer.putInt(at + i * Integer.BYTES, values[i]);
        }
      }
      case I64 -> {
        long[] values = (long[]) array;
        for (int i = 0; i < length; i++) {
          buffer.putLong(at + i * Long.BYTES, values[i]);
        }
      }
      case F32 -> {
        float[] values = (float[]) array;
        for (int i = 0; i < length; i++) {
          buffer.putFloat(at + i * Float.BYTES, values[i]);
        }
      }
      case F64 -> {
        double[] values = (double[]) array;
        for (int i = 0; i < length; i++) {
          buffer.putDouble(at + i * Double.BYTES, values[i]);
        }
      }
    }
  }

  Object readElements(int length, SlotReader reader) {
    int at = reader.take(bytesOf(length));
    ByteBuffer buffer = reader.buffer;
    return switch (element) {
      case BOOL -> unpack(length, buffer, at);
      case I8 -> reader.copyOf(at, length);
      case I16 -> {
        short[] values = new short[length];
        for (int i = 0; i < length; i++) {
          values[i] = buffer.getShort(at + i * Short.BYTES);
        }
        yield values;
      }
      case CHAR -> {
        char[] values = new char[length];
        for (int i = 0; i < length; i++) {
          values[i] = buffer.getChar(at + i * Character.BYTES);
        }
        yield values;
      }
      case I32 -> {
        int[] values = new int[length];
        for (int i = 0; i < length; i++) {
          values[i] = buffer.getInt(at + i * Integer.BYTES);
        }
        yield values;
      }
      case I64 -> {
        long[] values = new long[length];
        for (int i = 0; i < length; i++) {
          values[i] = buffer.getLong(at + i * Long.BYTES);
        }
        yield values;
      }
      case F32 -> {
        float[] values = new float[length];
        for (int i = 0; i < length; i++) {
          values[i] = buffer.getFloat(at + i * Float.BYTES);
        }
        yield values;
      }
      case F64 -> {
        double[] values = new double[length];
        for (int i = 0; i < length; i++) {
          values[i] = buffer.getDouble(at + i * Double.BYTES);
        }
        yield values;
      }
    };
  }

  private static void pack(boolean[] values, ByteBuffer buffer, int at) {
    int bits = 0;
    for (int i = 0; i < values.length; i++) {
      bits |= (values[i] ? 1 : 0) << (i & 7);
      if ((i & 7) == 7 || i == values.length - 1) {
        buffer.put(at + (i >>> 3), (byte) bits);
        bits = 0;
      }
    }
  }

  private static boolean[] unpack(int length, ByteBuffer buffer, int at) {
    boolean[] values = new boolean[length];
    for (int i = 0; i < length; i++) {
      values[i] = (buffer.get(at + (i >>> 3)) & (1 << (i & 7))) != 0;
    }
    return values;
  }
}
