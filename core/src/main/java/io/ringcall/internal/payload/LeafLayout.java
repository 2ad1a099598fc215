package io.ringcall.internal.payload;

import java.time.DateTimeException;
import java.util.IllformedLocaleException;
import java.util.function.BiConsumer;
import java.util.function.Function;

/** A value of the JDK's that has no parts. {@link Leaves} has them all. */
final class LeafLayout<T> extends Layout {
  private final BiConsumer<T, SlotWriter> encoder;
  private final Function<SlotReader, T> decoder;

  LeafLayout(
      Shape shape,
      int minBytes,
      BiConsumer<T, SlotWriter> encoder,
      Function<SlotReader, T> decoder) {
    super(shape, minBytes);
    this.encoder = encoder;
    this.decoder = decoder;
  }

  @Override
  @SuppressWarnings("unchecked") // A layout is given only values of the type that it was bound to.
  void write(Object value, SlotWriter writer) {
    encoder.accept((T) value, writer);
  }

  @Override
  Object read(SlotReader reader) {
    try {
      return decoder.apply(reader);
    } catch (DateTimeException
        | ArithmeticException
        | IllegalArgumentException
        | IllformedLocaleException e) {
      throw new PayloadException(
          "the value is not a valid %s: %s"
              .formatted(shape, Excerpt.of(String.valueOf(e.getMessage()))));
    }
  }
}
