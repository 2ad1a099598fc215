package io.ringcall.internal.payload;

import org.jspecify.annotations.Nullable;

/** How the values of one Java type are written and read. Immutable once it is bound. */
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

  /**
   * This layout, for use inside a group alone. There the payload is known to be on the heap, and
   * its thread has been checked.
   */
  Layout inGroup() {
    return this;
  }

  /**
   * The layout of the same Java type in the service's version of this shape, which is this one if
   * the bytes are the same. Throws a {@link MismatchException} if there is none.
   */
  Layout resolve(Shape theirs, Resolver resolver) {
    if (!shape.equals(theirs)) {
      throw mismatch(theirs);
    }
    return this;
  }

  // Not in PayloadException, as the JIT inlines no method of an exception.
  static <T> T refuseNull(@Nullable T value) {
    if (value == null) {
      throw new PayloadException("null cannot travel here");
    }
    return value;
  }

  final MismatchException mismatch(Shape theirs) {
    return new MismatchException(
        "the caller has %s where the service has %s"
            .formatted(Excerpt.of(shape.toString()), Excerpt.of(theirs.toString())));
  }
}
