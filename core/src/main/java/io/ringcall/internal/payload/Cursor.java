package io.ringcall.internal.payload;

import java.nio.ByteBuffer;

/** What a reader and a writer share: the loan of a slot's memory to one thread, for a time. */
abstract class Cursor {
  static final int MAX_ARRAY_LENGTH = Integer.MAX_VALUE - 8;

  /**
   * How many records may be inside one another, which keeps recursive types off the stack's end.
   */
  static final int MAX_DEPTH = 256;

  /** The most heap that a cursor keeps between payloads, so that an idle connection is cheap. */
  static final int MAX_SCRATCH = 2_048;

  private static final long NOBODY = 0;

  static final ByteBuffer NO_BYTES = ByteBuffer.allocate(0);

  /** Little-endian, and used by absolute index only. Touch it only after {@link #checkOwner}. */
  ByteBuffer buffer = NO_BYTES;

  /** The index of the payload's first byte. */
  int base;

  /**
   * The payload from index 0, once {@link #onHeap} says so. Strings, records and collections are
   * worked on here: an array is quicker than a slot to reach in small steps, and one copy of the
   * whole fetches the lines of shared memory together, where each step would wait for its own.
   */
  byte[] array = NO_BYTES.array();

  boolean onHeap;

  /** Whether the peer has null, as only one that knows the names of types does. */
  boolean carriesNull;

  /** How many records are around the value in hand. */
  int depth;

  // Needs no fence: whatever another thread sees here, it is not itself. An id, unlike a thread,
  // is stored without the collector's barrier.
  private long ownerId = NOBODY;
  private int loans;

  /** Whether a payload has been opened and not yet closed. */
  public final boolean isOpen() {
    return ownerId != NOBODY;
  }

  /** Lets null through, in this payload and all later ones. */
  public final void carryNull(boolean peerHasNull) {
    carriesNull = peerHasNull;
  }

  /** Ends the loan, after which the memory may be reused or unmapped. */
  public final void close() {
    ownerId = NOBODY;
    // What is kept is most likely lent again. A link frees its memory even while this refers to it.
    if (buffer.capacity() > MAX_SCRATCH && buffer.hasArray()) {
      buffer = NO_BYTES;
    }
    if (array.length > MAX_SCRATCH) {
      dropArray();
    }
  }

  /** Lets go of an array that is too large to keep. */
  void dropArray() {
    array = NO_BYTES.array();
  }

  @SuppressWarnings("ReferenceEquality")
  final void lend(ByteBuffer buffer, int base) {
    // A store that changes nothing would still cost the collector's barrier.
    if (this.buffer != buffer) {
      this.buffer = buffer;
    }
    this.base = base;
    ownerId = Thread.currentThread().getId();
    loans++;
    depth = 0;
    onHeap = false;
  }

  final void descend() {
    if (++depth > MAX_DEPTH) {
      throw new PayloadException(
          "the value contains itself, or is nested more than " + MAX_DEPTH + " records deep");
    }
  }

  /** Identifies this loan, so that a stream made during it stays dead during later ones. */
  final int loan() {
    checkOwner();
    return loans;
  }

  final void checkLoan(int loan) {
    if (loan() != loan) {
      throw misuse();
    }
  }

  final void checkOwner() {
    if (ownerId != Thread.currentThread().getId()) {
      throw misuse();
    }
  }

  static int padding(long position, int alignment) {
    if (alignment != 1 && alignment != 2 && alignment != 4 && alignment != 8) {
      throw new IllegalArgumentException("alignment must be 1, 2, 4 or 8 bytes: " + alignment);
    }
    return (int) -position & (alignment - 1);
  }

  private static IllegalStateException misuse() {
    return new IllegalStateException(
        "a payload was used after its codec returned, or from another thread (this is \""
            + Thread.currentThread().getName()
            + "\"): copy what you need inside the codec");
  }
}
