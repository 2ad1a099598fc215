package io.ringcall.internal.shm;

import static io.ringcall.internal.shm.RingLayout.RECORD_HEADER_LENGTH;
import static io.ringcall.internal.shm.RingLayout.WORD;

import io.ringcall.internal.link.Link;
import io.ringcall.internal.shm.RingLayout.Side;
import io.ringcall.internal.wire.Body;
import java.net.ProtocolException;
import java.nio.ByteBuffer;

/**
 * The writing end of one ring. Owned by one thread. It looks at the reader's position only when the
 * room that it knows of runs out, which is about once a lap.
 *
 * <p>A frame is written in place and shown at once. But a reader that keeps up holds the very line
 * that is written next, and each atomic instruction waits for that line to arrive. So frames that
 * follow one another closely may be {@linkplain #gather gathered}, and their lines fetched
 * together.
 */
public final class RingWriter {
  private static final int BURST_BYTES = 1024;

  // A burst's buffer must also hold one whole frame, and an idle link must stay cheap.
  private static final int MAX_FRAME_LENGTH_TO_GATHER = 8 * 1024;
  private static final ByteBuffer NO_BURST = Body.allocate(0);

  private final ByteBuffer memory;
  private final int ringOffset;
  private final int readPositionOffset;
  private final int capacityMask;
  private final int maxFrameLength;

  private long position;
  private long limit;

  /** The records from {@link #shown} to {@link #position}, laid out as in the ring. */
  private ByteBuffer burst = NO_BURST;

  private long shown;
  private boolean gathering;

  public RingWriter(ByteBuffer memory, RingLayout layout, Side side) {
    this.memory = memory;
    this.ringOffset = layout.ringOffset(side);
    this.readPositionOffset = layout.readPositionOffset(side.other());
    this.capacityMask = layout.capacity() - 1;
    this.maxFrameLength = layout.maxFrameLength();
    this.limit = layout.capacity();
  }

  /**
   * Finds room for a frame, and takes none.
   *
   * @param maxLength at most the layout's
   * @return where in {@link #buffer} to write it, or {@link Link#NO_ROOM}
   * @throws ProtocolException if the reader's position is impossible
   */
  public int claim(int maxLength) throws ProtocolException {
    long end = RingLayout.positionAfter(position, maxLength, capacityMask);
    if (end > limit && end > refreshLimit()) {
      return Link.NO_ROOM;
    }
    return (gathering ? (int) (position - shown) : offsetOf(position)) + RECORD_HEADER_LENGTH;
  }

  /** The ring's memory, unless frames are being gathered. */
  public ByteBuffer buffer() {
    return gathering ? burst : memory;
  }

  /** Sends the first {@code length} bytes of the latest claim. */
  public void commit(int length) {
    long header = (long) RingLayout.stamp(position) << Integer.SIZE | length;
    long next = RingLayout.positionAfter(position, length, capacityMask);
    if (!gathering) {
      show(header, next);
      return;
    }
    int at = (int) (position - shown);
    burst.putLong(at, header);
    boolean lapIsOver = ((int) next & capacityMask) == 0;
    if (lapIsOver || next - shown >= BURST_BYTES) {
      showBurst(at + RECORD_HEADER_LENGTH + length, next);
    } else {
      position = next;
    }
  }

  /** Lets later frames wait for one another, until {@link #flush}. No claim may be open. */
  public void gather() {
    if (!gathering && maxFrameLength <= MAX_FRAME_LENGTH_TO_GATHER) {
      gathering = true;
      if (burst.capacity() == 0) {
        burst = Body.allocate(BURST_BYTES + maxFrameLength);
      }
    }
  }

  /** Shows the reader all that has been committed, and stops gathering. */
  public void flush() {
    gathering = false;
    if (shown != position) {
      showBurst((int) (position - shown), position);
    }
  }

  private void showBurst(int length, long next) {
    int start = RECORD_HEADER_LENGTH;
    memory.put(offsetOf(shown) + start, burst, start, length - start);
    show(burst.getLong(0), next);
  }

  /** Writes the header of the first record not yet shown. The reader finds the rest through it. */
  private void show(long header, long next) {
    // Old payload could pass for the next header. Clearing it only when it would spares a cache
    // miss.
    int nextOffset = offsetOf(next);
    if (RingLayout.stampOf(memory.getLong(nextOffset)) == RingLayout.stamp(next)) {
      memory.putLong(nextOffset, 0);
    }
    WORD.setRelease(memory, offsetOf(shown), header);
    shown = next;
    position = next;
  }

  private long refreshLimit() throws ProtocolException {
    long known = limit - capacityMask - 1;
    long read = (long) WORD.getAcquire(memory, readPositionOffset);
    if (read < known || read > shown) {
      throw new ProtocolException(
          "the read position is %d, outside %d to %d".formatted(read, known, shown));
    }
    limit = read + capacityMask + 1;
    return limit;
  }

  private int offsetOf(long position) {
    return ringOffset + ((int) position & capacityMask);
  }
}
