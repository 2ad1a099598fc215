package io.ringcall.internal.payload;

/** A value that only the service's version has. It is written as empty, and read to be dropped. */
final class ForeignLayout extends Layout {
  static final Object NOTHING = new Object();

  private ForeignLayout(Shape shape) {
    super(shape, 1);
  }

  static Part part(String place, Shape shape) {
    return new Part(place, new ForeignLayout(shape.bare()), shape instanceof Shape.OrNull);
  }

  @Override
  void write(Object nothing, SlotWriter writer) {
    if (shape instanceof Shape.OptionalOf) {
      writer.writeBoolean(false);
    } else {
      writer.writeCount(0);
    }
  }

  @Override
  Object read(SlotReader reader) {
    skip(shape, reader);
    return NOTHING;
  }

  static void skip(Shape shape, SlotReader reader) {
    if (shape instanceof Shape.OptionalOf optional) {
      if (reader.readBoolean()) {
        skip(optional.value(), reader);
      }
    } else if (shape instanceof Shape.ListOf list) {
      skipGroup(reader, list.element());
    } else if (shape instanceof Shape.MapOf map) {
      skipGroup(reader, map.key(), map.value());
    } else if (shape instanceof Shape.RecordOf) {
      long outer = reader.outer();
      reader.beginRecord();
      reader.endRecord(outer);
    } else if (shape instanceof Shape.OneOf choice) {
      skip(choice.member(reader.readString()).shape(), reader);
    } else {
      skipLeaf(shape, reader);
    }
  }

  private static void skipGroup(SlotReader reader, Shape... parts) {
    long outer = reader.outer();
    int count = reader.beginGroup(1);
    for (int i = 0; i < count * parts.length; i++) {
      if (reader.beginPart(i)) {
        skip(parts[i % parts.length].bare(), reader);
      }
    }
    reader.endGroup(outer);
  }

  private static void skipLeaf(Shape shape, SlotReader reader) {
    Layout known = Leaves.of(shape);
    if (known != null) {
      known.read(reader);
    } else {
      // An enum, or the bytes of a codec.
      reader.skip(reader.readCount(1));
    }
  }
}
