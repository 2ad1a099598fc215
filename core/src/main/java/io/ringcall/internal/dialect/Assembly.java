package io.ringcall.internal.dialect;

import io.ringcall.internal.wire.Body;
import io.ringcall.internal.wire.NativeFrame;
import io.ringcall.internal.wire.WireException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** A large message that is arriving in pieces. It allocates nothing before the first. */
public final class Assembly {
  private final int length;
  private @Nullable ByteBuffer bytes;
  private int received;

  public Assembly(int length) {
    this.length = length;
  }

  /** The length that a frame flagged {@link NativeFrame#FLAG_LARGE} announces. */
  public static long announcedLength(ByteBuffer buffer, int body, int bodyLength) {
    if (bodyLength < Integer.BYTES || buffer.getInt(body) == 0) {
      throw new WireException("a large message does not give its length");
    }
    return Integer.toUnsignedLong(buffer.getInt(body));
  }

  public int length() {
    return length;
  }

  public int received() {
    return received;
  }

  /**
   * Takes the piece that starts at {@link #received}.
   *
   * @return the whole message after its last piece, else null
   */
  public @Nullable ByteBuffer add(ByteBuffer buffer, int piece, int pieceLength) {
    if (pieceLength == 0 || pieceLength > length - received) {
      throw new WireException(
          "a piece of %d bytes at %d does not fit its message of %d"
              .formatted(pieceLength, received, length));
    }
    if (bytes == null) {
      bytes = Body.allocate(length);
    }
    bytes.put(received, buffer, piece, pieceLength);
    received += pieceLength;
    return received == length ? bytes : null;
  }
}
