package io.ringcall.internal.buffer;

import io.ringcall.internal.wire.Body;
import io.ringcall.internal.wire.Feature;
import io.ringcall.internal.wire.Terms;
import io.ringcall.internal.wire.WireException;
import java.nio.ByteBuffer;

/**
 * The frames of shared buffers. Each has its call's id, and its loan's number as its extra word.
 * docs/protocol.md gives the rest.
 */
public final class BufferFrames {
  /** The service asks how to reach a loan's bytes. The code has the ways that it could take. */
  static final int ASK = 20;

  /** The caller grants the loan. The code is one way, or {@link #BY_PIECES}. */
  static final int OFFER = 21;

  /** The service has room for the bytes, and wants them as pieces. */
  static final int PULL = 22;

  /** A piece of a loan's bytes, in either direction. The code is its offset. */
  static final int BYTES = 23;

  /** The loan does not end with the reply that follows, but with a {@link #RETURN}. */
  static final int HOLD = 24;

  /** Ends a loan that was held. The code is 0 or {@link #MAY_STILL_WRITE}. */
  static final int RETURN = 25;

  /** The caller has freed a buffer, whose number is the extra word. */
  static final int FORGET = 26;

  static final int BY_PIECES = 0;
  static final int IN_PLACE = 1;
  static final int BY_RDMA = 2;

  static final int MAY_STILL_WRITE = 1;

  private BufferFrames() {}

  /** The body of an {@link #OFFER}: the key of a segment, or the address and key of a region. */
  record Offer(long buffer, long first, long second, int size) {
    private static final int LENGTH = 3 * Long.BYTES + Integer.BYTES;

    ByteBuffer toBody() {
      return Body.allocate(LENGTH)
          .putLong(buffer)
          .putLong(first)
          .putLong(second)
          .putInt(size)
          .flip();
    }

    static Offer read(ByteBuffer frame, int body, int length) {
      if (length < LENGTH) {
        throw new WireException("an offer of a buffer has only " + length + " bytes");
      }
      ByteBuffer bytes = Body.copy(frame, body, LENGTH);
      return new Offer(bytes.getLong(), bytes.getLong(), bytes.getLong(), bytes.getInt());
    }
  }

  /** Whether a frame of this type is a {@link Lender}'s or a {@link Borrower}'s to take. */
  public static boolean includes(int type, Terms terms) {
    return type >= ASK && type <= FORGET && terms.has(Feature.SHARED_BUFFERS);
  }

  static WireException outOfTurn(int type) {
    return new WireException("a frame of type " + type + " is out of turn for its shared buffer");
  }
}
