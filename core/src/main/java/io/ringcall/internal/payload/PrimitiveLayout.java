package io.ringcall.internal.payload;

/** A primitive or its box, aligned to its own size. */
final class PrimitiveLayout extends Layout {
  private final Shape.Primitive primitive;

  PrimitiveLayout(Shape.Primitive primitive) {
    super(primitive, primitive.bytes());
    this.primitive = primitive;
  }

  @Override
  void write(Object value, SlotWriter writer) {
    writer.align(minBytes);
    switch (primitive) {
      case BOOL -> writer.writeBoolean((Boolean) value);
      case I8 -> writer.writeByte((Byte) value);
      case I16 -> writer.writeShort((Short) value);
      case I32 -> writer.writeInt((Integer) value);
      case I64 -> writer.writeLong((Long) value);
      case F32 -> writer.writeFloat((Float) value);
      case F64 -> writer.writeDouble((Double) value);
    }
  }

  @Override
  Object read(SlotReader reader) {
    reader.align(minBytes);
    return switch (primitive) {
      case BOOL -> reader.readBoolean();
      case I8 -> reader.readByte();
      case I16 -> reader.readShort();
      case I32 -> reader.readInt();
      case I64 -> reader.readLong();
      case F32 -> reader.readFloat();
      case F64 -> reader.readDouble();
    };
  }
}
