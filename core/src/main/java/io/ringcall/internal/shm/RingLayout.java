package io.ringcall.internal.shm;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/**
 * The memory of one connection, version 1. Little-endian, and zero at first. Each word has one
 * writer, and 128 bytes to itself, since processors fetch cache lines in pairs.
 *
 * <pre>
 *   0  u64 token           the one in the file's name
 * 128  u64 read position   of the caller, in the service's ring
 * 256  u64 nap             of the caller: see {@link Doorbell}
 * 384  u64 read position   of the service, in the caller's ring
 * 512  u64 nap             of the service
 * 640  the ring that the caller writes, then the one that the service writes
 *
 * a ring:    capacity bytes, then a spill area into which the last record of a lap may run
 * a record:  u32 frame length, u32 stamp, the frame; it starts on a multiple of 64
 * </pre>
 *
 * <p>A position counts the bytes of a ring since the connection began, leaving out what spilled.
 */
public final class RingLayout {
  public static final int VERSION = 1;

  /** One of the two ends of a connection. */
  public enum Side {
    CALLER,
    SERVICE;

    public Side other() {
      return this == CALLER ? SERVICE : CALLER;
    }
  }

  static final VarHandle WORD =
      MethodHandles.byteBufferViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
  static final int TOKEN_OFFSET = 0;
  static final int RECORD_HEADER_LENGTH = 8;
  static final int LINE = 64;
  static final int LINE_PAIR = 2 * LINE;

  private static final int CONTROL_LENGTH = 5 * LINE_PAIR;
  private static final int MIN_CAPACITY = 64 * 1024;
  private static final int MIN_FRAMES_PER_RING = 4;

  private final int maxFrameLength;
  private final int capacity;

  /**
   * A layout of any size, for tests.
   *
   * @param capacity a power of two, at least 256 and four times {@code maxFrameLength}
   */
  public RingLayout(int maxFrameLength, int capacity) {
    assert Integer.bitCount(capacity) == 1
        && capacity >= MIN_FRAMES_PER_RING * Math.max(LINE, maxFrameLength);
    this.maxFrameLength = maxFrameLength;
    this.capacity = capacity;
  }

  /** The layout that both ends derive from the agreed frame length. */
  public static RingLayout of(int maxFrameLength) {
    int needed = Math.max(MIN_CAPACITY, MIN_FRAMES_PER_RING * maxFrameLength);
    return new RingLayout(maxFrameLength, Integer.highestOneBit(needed - 1) << 1);
  }

  public int maxFrameLength() {
    return maxFrameLength;
  }

  public int capacity() {
    return capacity;
  }

  public int totalLength() {
    return CONTROL_LENGTH + 2 * ringLength();
  }

  public int readPositionOffset(Side reader) {
    return reader == Side.CALLER ? LINE_PAIR : 3 * LINE_PAIR;
  }

  public int napOffset(Side sleeper) {
    return readPositionOffset(sleeper) + LINE_PAIR;
  }

  public int ringOffset(Side writer) {
    return CONTROL_LENGTH + (writer == Side.CALLER ? 0 : ringLength());
  }

  /** What marks the record at a position as written. It is never zero. */
  public static int stamp(long position) {
    return (int) (position >>> 6) | Integer.MIN_VALUE;
  }

  static int stampOf(long header) {
    return (int) (header >>> Integer.SIZE);
  }

  /** Where the record after this one starts: on the next free line, or else on the next lap. */
  static long positionAfter(long position, int frameLength, int capacityMask) {
    return Math.min(position + recordLength(frameLength), (position | capacityMask) + 1);
  }

  private static int recordLength(int frameLength) {
    return (RECORD_HEADER_LENGTH + frameLength + LINE - 1) & -LINE;
  }

  private int ringLength() {
    return capacity + recordLength(maxFrameLength);
  }
}
