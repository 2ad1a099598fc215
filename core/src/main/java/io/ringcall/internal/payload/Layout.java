package io.ringcall.internal.payload;

import org.jspecify.annotations.Nullable;

/** How the values of one Java type are written and read. Immutable, and made once, on binding. */
abstract class Layout {
  final Shape shape;

  /** The least that a value takes, which bounds what a count may claim. */
  final int minBytes;

  Layout(Shape shape, int minBytes) {
    this.shape = shape;
    this.minBytes = minBytes;
  }

  abstract void write(Object value, SlotWriter writer);

  abstract Object read(SlotReader reader);

  /** Writes a value that the user gave, naming {@code place} if it cannot travel. */
  final void writeAt(String place, @Nullable Object value, SlotWriter writer) {
    try {
      write(PayloadException.refuseNull(value), writer);
    } catch (PayloadException e) {
      throw e.within(place);
    }
  }

  /** Reads a value, naming {@code place} if it is malformed. */
  final Object readAt(String place, SlotReader reader) {
    try {
      return read(reader);
    } catch (PayloadException e) {
      throw e.within(place);
    }
  }
}
