package io.ringcall.internal.payload;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** What a reader and a writer share: the loan of a slot's memory to one thread, for a time. */
abstract class Cursor {
  static final int MAX_ARRAY_LENGTH = Integer.MAX_VALUE - 8;
  private static final ByteBuffer NO_BYTES = ByteBuffer.allocate(0);

  /** Little-endian, and used by absolute index only. Touch it only after {@link #checkOwner}. */
  ByteBuffer buffer = NO_BYTES;

  /** The index of the payload's first byte. */
  int base;

  // Needs no fence: whatever another thread sees here, it is not itself.
  private @Nullable Thread owner;
  private int loans;

  /** Whether a payload has been opened and not yet closed. */
  public final boolean isOpen() {
    return owner != null;
  }

  /** Ends the loan, after which the memory may be reused or unmapped. */
  public final void close() {
    owner = null;
    buffer = NO_BYTES;
  }

  final void lend(ByteBuffer buffer, int base) {
    this.buffer = buffer;
    this.base = base;
    owner = Thread.currentThread();
    loans++;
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
    if (owner != Thread.currentThread()) {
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
