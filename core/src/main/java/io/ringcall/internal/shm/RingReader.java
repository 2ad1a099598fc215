package io.ringcall.internal.shm;

import static io.ringcall.internal.shm.RingLayout.WORD;

import io.ringcall.internal.shm.RingLayout.Side;
import java.net.ProtocolException;
import java.nio.ByteBuffer;

/**
 * The reading end of one ring. Owned by one thread. It polls the next record itself, so a short
 * frame arrives with the one cache line that announces it.
 */
public final class RingReader {
  public static final int EMPTY = -1;

  // The reader returns room an eighth of the ring at a time. Less may stay unreturned for ever, as
  // the writer stalls only at about three quarters.
  private static final int RETURNS_PER_LAP = 8;

  // Beyond this the processor has seen the pattern, and fetches ahead by itself.
  private static final int MAX_BYTES_TO_FETCH = 1024;

  private final ByteBuffer memory;
  private final int ringOffset;
  private final int readPositionOffset;
  private final int capacityMask;
  private final int maxFrameLength;
  private final int returnStep;

  private long position;
  private long returned;

  /** Whether the last frame took more than one line, as the next then most likely does. */
  private boolean lastWasLong;

  @SuppressWarnings("unused") // Keeps the compiler from dropping a read that only fetches a line.
  private long fetched;

  public RingReader(ByteBuffer memory, RingLayout layout, Side side) {
    this.memory = memory;
    this.ringOffset = layout.ringOffset(side.other());
    this.readPositionOffset = layout.readPositionOffset(side);
    this.capacityMask = layout.capacity() - 1;
    this.maxFrameLength = layout.maxFrameLength();
    this.returnStep = layout.capacity() / RETURNS_PER_LAP;
  }

  /**
   * The length of the next frame, or {@link #EMPTY}.
   *
   * @throws ProtocolException if the length is impossible
   */
  public int peek() throws ProtocolException {
    long header = (long) WORD.getAcquire(memory, recordOffset());
    if (RingLayout.stampOf(header) != RingLayout.stamp(position)) {
      if (lastWasLong) {
        // So that a frame's first two lines come together, and not one after the other.
        fetched = (long) WORD.getAcquire(memory, recordOffset() + RingLayout.LINE);
      }
      return EMPTY;
    }
    int length = (int) header;
    if (length < 0 || length > maxFrameLength) {
      throw new ProtocolException(
          "the frame at position %d has %d bytes, and slot-size is %d"
              .formatted(position, Integer.toUnsignedLong(length), maxFrameLength));
    }
    return length;
  }

  /** Asks for all of the next frame's lines at once, where reading it would wait for each. */
  void fetch(int length) {
    for (int at = RingLayout.LINE_PAIR; at < length && at < MAX_BYTES_TO_FETCH; ) {
      fetched += memory.get(recordOffset() + at);
      at += RingLayout.LINE;
    }
  }

  /** Where in the memory the next frame is. */
  public int frameOffset() {
    return recordOffset() + RingLayout.RECORD_HEADER_LENGTH;
  }

  /**
   * Moves past the next frame, which must not be read again.
   *
   * @param length what {@link #peek} gave
   * @return whether room went back to the writer, which may be asleep waiting for it
   */
  public boolean advance(int length) {
    lastWasLong = RingLayout.RECORD_HEADER_LENGTH + length > RingLayout.LINE;
    position = RingLayout.positionAfter(position, length, capacityMask);
    if (position - returned < returnStep) {
      return false;
    }
    returned = position;
    WORD.setRelease(memory, readPositionOffset, position);
    return true;
  }

  private int recordOffset() {
    return ringOffset + ((int) position & capacityMask);
  }
}
