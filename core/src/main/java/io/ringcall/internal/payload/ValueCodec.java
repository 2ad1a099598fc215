package io.ringcall.internal.payload;

import io.ringcall.Codec;
import io.ringcall.PayloadReader;
import io.ringcall.PayloadWriter;
import io.ringcall.internal.wire.Described;

/** One value in its layout: a method's result, or what {@link Codec#of} gives. */
final class ValueCodec<T> implements Codec<T>, Described {
  private final String place;
  private final Layout layout;

  ValueCodec(String place, Layout layout) {
    this.place = place;
    this.layout = layout;
  }

  @Override
  public String layout() {
    return layout.shape.toString();
  }

  @Override
  public void encode(T value, PayloadWriter writer) {
    layout.writeAt(place, value, (SlotWriter) writer);
  }

  @Override
  @SuppressWarnings("unchecked") // The layout was chosen for T.
  public T decode(PayloadReader reader) {
    return (T) layout.readAt(place, (SlotReader) reader);
  }

  /** Bytes left after a result mean that the service returns another type. */
  void checkAllRead(SlotReader reader) {
    if (layout.shape != Shape.Leaf.RAW && reader.remaining() != 0) {
      throw new PayloadException(
          "%s: %s takes %d bytes, but the payload has %d"
              .formatted(
                  place, layout.shape, reader.position(), reader.position() + reader.remaining()));
    }
  }
}
