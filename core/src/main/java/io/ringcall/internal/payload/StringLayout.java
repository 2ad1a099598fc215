package io.ringcall.internal.payload;

/** A count of bytes, then UTF-8. It has a class of its own so that the JIT can inline it. */
final class StringLayout extends Layout {
  private static final Layout IN_GROUP =
      new Layout(Shape.Leaf.STRING, Long.BYTES) {
        @Override
        void write(Object value, SlotWriter writer) {
          writer.writeStringInGroup((String) value);
        }

        @Override
        Object read(SlotReader reader) {
          return reader.readStringInGroup();
        }
      };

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

  @Override
  Layout inGroup() {
    return IN_GROUP;
  }
}
