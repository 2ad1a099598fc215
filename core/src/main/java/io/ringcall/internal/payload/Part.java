package io.ringcall.internal.payload;

import io.ringcall.internal.wire.Body;
import java.nio.ByteBuffer;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One place that holds a value: a parameter, a component, an element or a result. It is a record
 * because the JIT takes the fields of a constant record as constants.
 *
 * @param place how errors name it
 * @param trailing whether it is one of the optionals that end a record, which a peer that knows no
 *     names may leave out
 */
record Part(String place, Layout layout, boolean nullable, boolean trailing) {
  private static final ByteBuffer ZEROS = Body.allocate(Long.BYTES);

  Part(String place, Layout layout, boolean nullable) {
    this(place, layout, nullable, false);
  }

  Shape shape() {
    return nullable ? new Shape.OrNull(layout.shape) : layout.shape;
  }

  Part withoutNull() {
    return nullable ? new Part(place, layout, false, trailing) : this;
  }

  Part asTrailing() {
    return new Part(place, layout, nullable, true);
  }

  /** Writes the part at {@code index} of the open group. */
  void write(int index, @Nullable Object value, SlotWriter writer) {
    try {
      if (beginWriting(index, value, writer)) {
        layout.write(Objects.requireNonNull(value), writer);
      }
    } catch (PayloadException e) {
      throw e.within(place);
    }
  }

  @Nullable Object read(int index, SlotReader reader) {
    try {
      if (trailing && reader.endsBefore(index)) {
        return empty();
      }
      return beginReading(index, reader) ? layout.read(reader) : null;
    } catch (PayloadException e) {
      throw e.within(place);
    }
  }

  /** Returns whether the layout must now write the value, which it need not for null. */
  boolean beginWriting(int index, @Nullable Object value, SlotWriter writer) {
    if (value == null && !nullable) {
      throw nullRefused();
    }
    return writer.beginPart(index, value != null);
  }

  /** Returns whether a value follows for the layout to read, or else the part is null. */
  boolean beginReading(int index, SlotReader reader) {
    boolean present = reader.beginPart(index);
    if (!present && !nullable) {
      throw nullRefused();
    }
    return present;
  }

  /** As {@link #read}, for a primitive of this many bytes, which it does not box. */
  long readBits(int index, int bytes, SlotReader reader) {
    try {
      if (reader.beginPart(index)) {
        return reader.readInGroup(bytes);
      }
      throw nullRefused();
    } catch (PayloadException e) {
      throw e.within(place);
    }
  }

  /** What stands in for a value that the peer does not know: an empty one, or else null. */
  @Nullable Object empty() {
    if (!layout.shape.hasEmptyValue()) {
      return null;
    }
    // A count of 0 and a flag of false are both zeros.
    SlotReader zeros = new SlotReader();
    zeros.open(ZEROS, 0, Long.BYTES);
    return layout.read(zeros);
  }

  private static PayloadException nullRefused() {
    return new PayloadException(
        "null cannot travel here, as one end's type is a primitive or is declared non-null");
  }
}
