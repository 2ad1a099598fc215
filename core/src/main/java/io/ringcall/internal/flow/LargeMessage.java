package io.ringcall.internal.flow;

import io.ringcall.internal.payload.SpareBuffers;
import io.ringcall.internal.payload.TrailingArray;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;

/** The memory that a message's pieces are gathered in. It takes the message's length in all. */
public final class LargeMessage {
  public final int length;

  /** The array that ends the payload, if one was found. */
  public final @Nullable TrailingArray array;

  /** All that is not in the array: what comes before it, and then a request's metadata. */
  public final ByteBuffer bytes;

  LargeMessage(int length, @Nullable TrailingArray array) {
    int rest = array == null ? length : length - array.bytes().length;
    this.length = length;
    this.array = array;
    this.bytes = SpareBuffers.take(rest).slice(0, rest).order(ByteOrder.LITTLE_ENDIAN);
  }

  /** Takes the {@code count} bytes that belong at {@code position}. */
  void put(int position, ByteBuffer source, int from, int count) {
    if (array == null) {
      bytes.put(position, source, from, count);
      return;
    }
    byte[] whole = array.bytes();
    int before = Math.min(count, Math.max(0, array.offset() - position));
    int after = Math.min(count, Math.max(0, position + count - array.offset() - whole.length));
    int inside = count - before - after;
    if (before > 0) {
      bytes.put(position, source, from, before);
    }
    if (inside > 0) {
      source.get(from + before, whole, position + before - array.offset(), inside);
    }
    if (after > 0) {
      bytes.put(position + count - after - whole.length, source, from + count - after, after);
    }
  }
}
