package io.ringcall.internal.payload;

import io.ringcall.Codec;

/** A user's codec, which has the whole payload, or else a count and its own bytes. */
final class CodecLayout extends Layout {
  private final Codec<Object> codec;
  private final boolean alone;

  @SuppressWarnings("unchecked") // A layout is given only values of the type that it was bound to.
  CodecLayout(Codec<?> codec, boolean alone) {
    super(alone ? Shape.Leaf.RAW : Shape.Leaf.OPAQUE, alone ? 0 : Long.BYTES);
    this.codec = (Codec<Object>) codec;
    this.alone = alone;
  }

  Layout alone() {
    return new CodecLayout(codec, true);
  }

  @Override
  void write(Object value, SlotWriter writer) {
    writer.setArraysKeep(false);
    if (alone) {
      codec.encode(value, writer);
    } else {
      long mark = writer.beginSized();
      codec.encode(value, writer);
      writer.endSized(mark);
    }
  }

  @Override
  Object read(SlotReader reader) {
    if (alone) {
      return decode(reader);
    }
    SlotReader own = reader.openSized();
    try {
      return decode(own);
    } finally {
      own.close();
    }
  }

  /** A parameter stops being alone when its method gains another. */
  @Override
  Layout resolve(Shape theirs, Resolver resolver) {
    boolean otherForm = theirs == (alone ? Shape.Leaf.OPAQUE : Shape.Leaf.RAW);
    return otherForm ? new CodecLayout(codec, !alone) : super.resolve(theirs, resolver);
  }

  private Object decode(SlotReader reader) {
    Object value = codec.decode(reader);
    if (value == null) {
      throw new PayloadException("the registered codec decoded null");
    }
    return value;
  }
}
