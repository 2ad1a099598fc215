package io.ringcall.internal.wire;

import static io.ringcall.internal.wire.NativeFrame.HEADER_LENGTH;

import java.nio.ByteBuffer;

/** The body of a PACK frame: items of one stream, each a u32 length and that many bytes. */
public final class Pack {
  public static final int PREFIX_LENGTH = Integer.BYTES;

  private Pack() {}

  /** The length of the item whose prefix is at {@code at}, in a frame that ends at {@code end}. */
  public static int itemLength(ByteBuffer buffer, int at, int end) {
    int room = end - at - PREFIX_LENGTH;
    int length = room < 0 ? -1 : buffer.getInt(at);
    if (length < 0 || length > room) {
      throw new WireException("an item reaches beyond the end of its frame");
    }
    return length;
  }

  /** A copy of one item, as the ITEM frame that it stands for. */
  public static ByteBuffer frameOf(int id, ByteBuffer buffer, int body, int length) {
    ByteBuffer frame = Body.allocate(HEADER_LENGTH + length);
    NativeFrame.putHeader(frame, 0, frame.capacity(), NativeFrame.ITEM, id, Status.OK, 0);
    return frame.put(HEADER_LENGTH, buffer, body, length);
  }
}
