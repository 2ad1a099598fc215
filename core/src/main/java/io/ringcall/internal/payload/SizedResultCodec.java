package io.ringcall.internal.payload;

import io.ringcall.Codec;
import io.ringcall.PayloadReader;
import io.ringcall.PayloadWriter;
import io.ringcall.internal.wire.Described;
import java.lang.reflect.Array;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** CUDA-Q's output vector: an array with no count, whose length is one of the arguments. */
final class SizedResultCodec implements Codec<Object>, Described {
  private final String place;
  private final ArrayLayout layout;
  private final int lengthIndex;

  SizedResultCodec(String place, ArrayLayout layout, int lengthIndex) {
    this.place = place;
    this.layout = layout;
    this.lengthIndex = lengthIndex;
  }

  Shape shape() {
    return new Shape.SizedArray(layout.element);
  }

  @Override
  public String layout() {
    return shape().toString();
  }

  long bytes(@Nullable Object arguments) {
    return layout.bytesOf(length(arguments));
  }

  void write(@Nullable Object arguments, @Nullable Object array, SlotWriter writer) {
    if (array == null || Array.getLength(array) != length(arguments)) {
      throw new PayloadException(
          "%s: @ResultLength asks for %d elements, but the handler gave %s"
              .formatted(
                  place, length(arguments), array == null ? "null" : Array.getLength(array)));
    }
    layout.writeElements(array, writer);
  }

  Object read(@Nullable Object arguments, SlotReader reader) {
    if (reader.remaining() != bytes(arguments)) {
      throw new PayloadException(
          "%s: a @ResultLength of %d takes %d bytes, but the payload has %d"
              .formatted(place, length(arguments), bytes(arguments), reader.remaining()));
    }
    return layout.readElements(length(arguments), reader);
  }

  @Override
  public void encode(Object array, PayloadWriter writer) {
    layout.writeElements(array, (SlotWriter) writer);
  }

  @Override
  public Object decode(PayloadReader reader) {
    throw new UnsupportedOperationException(
        place + " has no count, so it can be read only beside the arguments of its call");
  }

  private int length(@Nullable Object arguments) {
    return (Integer) ((Object[]) Objects.requireNonNull(arguments))[lengthIndex];
  }
}
