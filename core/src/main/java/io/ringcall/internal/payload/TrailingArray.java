package io.ringcall.internal.payload;

import io.ringcall.Codec;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The {@code byte[]} that ends a large payload, made before its bytes have arrived. They go
 * straight into it, and a {@link SlotReader} hands it over with no copy.
 *
 * @param offset where in the payload its bytes start
 */
@SuppressWarnings("ArrayRecordComponent") // It is never compared.
public record TrailingArray(int offset, byte[] bytes) {
  private static final Shape BYTES = new Shape.ArrayOf(Shape.Primitive.I8);

  /**
   * Makes the array, if the codec is built in and the payload ends in one that starts within its
   * first bytes. No code of the user's runs.
   *
   * @param start those first bytes, which must not change
   * @param length of the whole payload
   */
  public static @Nullable TrailingArray find(Codec<?> codec, ByteBuffer start, int length) {
    if (codec == Codecs.BYTES) {
      return new TrailingArray(0, new byte[length]);
    }
    SlotReader reader = new SlotReader();
    reader.open(start, 0, Math.min(start.capacity(), length));
    try {
      return seek(partsOf(codec), reader)
              && reader.readAligned(Long.BYTES) == length - reader.position()
          ? new TrailingArray(reader.position(), new byte[length - reader.position()])
          : null;
    } catch (PayloadException e) {
      // What comes first is too long, or is faulty, which the codec will report.
      return null;
    }
  }

  private static List<Part> partsOf(Codec<?> codec) {
    if (codec instanceof ArgumentsCodec method && method.arrangement().isAsDeclared()) {
      return method.arrangement().ours();
    }
    return codec instanceof ValueCodec<?> value ? List.of(value.part()) : List.of();
  }

  /** Moves to the count of the array that ends these parts, and returns false if none does. */
  private static boolean seek(List<Part> parts, SlotReader reader) {
    while (!parts.isEmpty()) {
      Layout last = parts.get(parts.size() - 1).layout();
      if (!last.shape.equals(BYTES) && !(last instanceof RecordLayout)) {
        return false;
      }
      parts.subList(0, parts.size() - 1).forEach(part -> passOver(part.layout(), reader));
      if (!(last instanceof RecordLayout record)) {
        return true;
      }
      // The high half of a record's count marks a null, after which its parts lie otherwise.
      boolean hasNull = reader.readAligned(Long.BYTES) >>> Integer.SIZE != 0;
      parts = hasNull ? List.of() : record.parts();
    }
    return false;
  }

  private static void passOver(Layout layout, SlotReader reader) {
    if (layout instanceof LeafLayout || layout instanceof BufferLayout) {
      layout.read(reader);
    } else {
      ForeignLayout.skip(layout.shape, reader);
    }
  }
}
