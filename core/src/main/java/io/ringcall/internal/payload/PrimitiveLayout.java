package io.ringcall.internal.payload;

import static java.lang.invoke.MethodType.methodType;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;

/** A primitive or its box, aligned to its own size. */
final class PrimitiveLayout extends Layout {
  private static final MethodHandle SAME = MethodHandles.identity(long.class);

  private final Shape.Primitive primitive;

  PrimitiveLayout(Shape.Primitive primitive) {
    super(primitive, primitive.bytes());
    this.primitive = primitive;
  }

  // The two commonest skip the switch, which takes four loads in a row to find its case.
  @Override
  void write(Object value, SlotWriter writer) {
    if (primitive == Shape.Primitive.I64) {
      writer.writeAligned(Long.BYTES, (Long) value);
    } else if (primitive == Shape.Primitive.I32) {
      writer.writeAligned(Integer.BYTES, (Integer) value);
    } else {
      writer.writeAligned(minBytes, bitsOf(value));
    }
  }

  @Override
  Object read(SlotReader reader) {
    if (primitive == Shape.Primitive.I64) {
      return reader.readAligned(Long.BYTES);
    } else if (primitive == Shape.Primitive.I32) {
      return (int) reader.readAligned(Integer.BYTES);
    }
    return valueOf(reader.readAligned(minBytes));
  }

  private long bitsOf(Object value) {
    return switch (primitive) {
      case BOOL -> (Boolean) value ? 1 : 0;
      case I8 -> (Byte) value;
      case I16 -> (Short) value;
      case CHAR -> (Character) value;
      case I32 -> (Integer) value;
      case I64 -> (Long) value;
      case F32 -> Float.floatToRawIntBits((Float) value);
      case F64 -> Double.doubleToRawLongBits((Double) value);
    };
  }

  private Object valueOf(long bits) {
    return switch (primitive) {
      case BOOL -> isTrue(bits);
      case I8 -> (byte) bits;
      case I16 -> (short) bits;
      case CHAR -> (char) bits;
      case I32 -> (int) bits;
      case I64 -> bits;
      case F32 -> Float.intBitsToFloat((int) bits);
      case F64 -> Double.longBitsToDouble(bits);
    };
  }

  /** Has the type {@code (primitive) long}. */
  static MethodHandle toBits(Class<?> primitive) throws ReflectiveOperationException {
    MethodHandle raw = SAME;
    if (primitive == float.class) {
      raw = find(Float.class, "floatToRawIntBits", int.class, primitive);
    } else if (primitive == double.class) {
      raw = find(Double.class, "doubleToRawLongBits", long.class, primitive);
    }
    return MethodHandles.explicitCastArguments(raw, methodType(long.class, primitive));
  }

  /** Has the type {@code (long) primitive}. */
  static MethodHandle fromBits(Class<?> primitive) throws ReflectiveOperationException {
    MethodHandle raw = SAME;
    if (primitive == float.class) {
      raw = find(Float.class, "intBitsToFloat", primitive, int.class);
    } else if (primitive == double.class) {
      raw = find(Double.class, "longBitsToDouble", primitive, long.class);
    } else if (primitive == boolean.class) {
      raw = find(PrimitiveLayout.class, "isTrue", primitive, long.class);
    }
    return MethodHandles.explicitCastArguments(raw, methodType(primitive, long.class));
  }

  private static boolean isTrue(long bits) {
    return bits != 0;
  }

  private static MethodHandle find(Class<?> owner, String name, Class<?> to, Class<?> from)
      throws ReflectiveOperationException {
    return MethodHandles.lookup().findStatic(owner, name, methodType(to, from));
  }
}
