package io.ringcall.internal.payload;

/** A count of bytes, then UTF-8. It has a class of its own so that the JIT can inline it. */
final class StringLayout extends Layout {
  StringLayout() {
    super(Shape.Leaf.STRING, Long.BYTES);
  }

  @Override
  void write(Object value, SlotWriter writer) {
    writer.writeString((String) value);
  }

  @Override
  Object read(SlotReader reader) {
    return reader.readString();
  }
}
