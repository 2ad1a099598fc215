package io.ringcall.internal.payload;

import io.ringcall.Codec;
import io.ringcall.PayloadReader;
import io.ringcall.PayloadWriter;
import io.ringcall.internal.wire.Described;
import org.jspecify.annotations.Nullable;

/**
 * One value that is never null: a result, an item, or what {@link Codec#of} gives.
 *
 * @param partLayout the part's, which is one load nearer here
 * @param newType a type in it whose layout Ringcall 0.1 lacks
 */
record ValueCodec<T>(Part part, Layout partLayout, @Nullable Class<?> newType)
    implements Codec<T>, Described {
  ValueCodec(Part part, @Nullable Class<?> newType) {
    this(part, part.layout(), newType);
  }

  static <T> ValueCodec<T> of(Part part, Layouts madeBy) {
    return new ValueCodec<>(part.withoutNull(), madeBy.newType());
  }

  @Override
  public String layout() {
    return partLayout.shape.toString();
  }

  @Override
  public void encode(T value, PayloadWriter writer) {
    try {
      partLayout.write(Layout.refuseNull(value), (SlotWriter) writer);
    } catch (PayloadException e) {
      throw e.within(part.place());
    }
  }

  @Override
  @SuppressWarnings("unchecked") // The layout was chosen for T.
  public T decode(PayloadReader reader) {
    try {
      return (T) partLayout.read((SlotReader) reader);
    } catch (PayloadException e) {
      throw e.within(part.place());
    }
  }

  /** Bytes left after a result mean that the service returns another type. */
  void checkAllRead(SlotReader reader) {
    if (reader.remaining() != 0 && partLayout.shape != Shape.Leaf.RAW) {
      throw new PayloadException(
          "%s: %s takes %d bytes, but the payload has %d"
              .formatted(
                  part.place(),
                  layout(),
                  reader.position(),
                  reader.position() + reader.remaining()));
    }
  }
}
