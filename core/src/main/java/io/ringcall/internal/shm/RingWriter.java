package io.ringcall.internal.shm;

import static io.ringcall.internal.shm.RingLayout.WORD;

import io.ringcall.internal.link.Link;
import io.ringcall.internal.shm.RingLayout.Side;
import java.net.ProtocolException;
import java.nio.ByteBuffer;

/**
 * The writing end of one ring. Owned by one thread. It looks at the reader's position only when the
 * room that it knows of runs out, which is about once a lap.
 */
public final class RingWriter {
  private final ByteBuffer memory;
  private final int ringOffset;
  private final int readPositionOffset;
  private final int capacityMask;

  private long position;
  private long limit;

  public RingWriter(ByteBuffer memory, RingLayout layout, Side side) {
    this.memory = memory;
    this.ringOffset = layout.ringOffset(side);
    this.readPositionOffset = layout.readPositionOffset(side.other());
    this.capacityMask = layout.capacity() - 1;
    this.limit = layout.capacity();
  }

  /**
   * Finds room for a frame, and takes none.
   *
   * @param maxLength at most the layout's
   * @return where in the memory to write it, or {@link Link#NO_ROOM}
   * @throws ProtocolException if the reader's position is impossible
   */
  public int claim(int maxLength) throws ProtocolException {
    long end = RingLayout.positionAfter(position, maxLength, capacityMask);
    if (end > limit && end > refreshLimit()) {
      return Link.NO_ROOM;
    }
    return offsetOf(position) + RingLayout.RECORD_HEADER_LENGTH;
  }

  /** Shows the reader the first {@code length} bytes of the latest claim. */
  public void commit(int length) {
    long next = RingLayout.positionAfter(position, length, capacityMask);
    // Old payload could pass for the next header. Clearing only then spares a cache line's trip.
    int nextOffset = offsetOf(next);
    if (RingLayout.stampOf(memory.getLong(nextOffset)) == RingLayout.stamp(next)) {
      memory.putLong(nextOffset, 0);
    }
    long header = (long) RingLayout.stamp(position) << Integer.SIZE | length;
    WORD.setRelease(memory, offsetOf(position), header);
    position = next;
  }

  private long refreshLimit() throws ProtocolException {
    long known = limit - capacityMask - 1;
    long read = (long) WORD.getAcquire(memory, readPositionOffset);
    if (read < known || read > position) {
      throw new ProtocolException(
          "the read position is %d, outside %d to %d".formatted(read, known, position));
    }
    limit = read + capacityMask + 1;
    return limit;
  }

  private int offsetOf(long position) {
    return ringOffset + ((int) position & capacityMask);
  }
}
