package io.ringcall.cudaq;

import io.ringcall.internal.cudaq.FlagLayout;
import io.ringcall.internal.cudaq.Pages;
import java.nio.ByteBuffer;

/**
 * The memory of a {@code gpu-dispatch} channel, which follows CUDA-Q's slot-flag protocol.
 *
 * <pre>
 * requestFlagOffset(0)    slots x u64
 * responseFlagOffset(0)   slots x u64
 * requestOffset(0)        slots x slotSize bytes, each a plain frame
 * responseOffset(0)       slots x slotSize bytes
 * </pre>
 *
 * <p>Offsets are into {@link #memory}. A slot outside the ring gives {@link
 * IndexOutOfBoundsException}.
 *
 * <p>A flag is 0 while its slot is free, and the slot's address when it is ready. The dispatcher
 * goes round in order. It waits for a request flag, writes the response with the request's id, sets
 * the response flag and clears the request flag, all before it takes the next slot. Instead of an
 * address it may set {@code 0xEEEEEEEEEEEEEEEE}, and finish later, or an error with {@code 0xDEAD}
 * in the top 16 bits. It drops an unknown function by clearing the request flag alone. Flags are
 * read with acquire ordering and written with release ordering.
 */
public final class SlotRing {
  final FlagLayout layout;
  private final ByteBuffer memory;

  SlotRing(int slots, int slotSize) {
    this.layout = new FlagLayout(slots, slotSize);
    this.memory = Pages.allocate(layout.totalLength());
  }

  /** A little-endian view of all of it: direct, whole pages, and zero at the start. */
  public ByteBuffer memory() {
    return Pages.view(memory);
  }

  /** At least 2. */
  public int slots() {
    return layout.slots();
  }

  /** A multiple of 256, the frame's header included. */
  public int slotSize() {
    return layout.slotSize();
  }

  /** The offset of a slot's request flag. */
  public int requestFlagOffset(int slot) {
    return layout.requestFlagOffset(slot);
  }

  /** The offset of a slot's response flag. */
  public int responseFlagOffset(int slot) {
    return layout.responseFlagOffset(slot);
  }

  /** The offset of a slot's request. */
  public int requestOffset(int slot) {
    return layout.requestOffset(slot);
  }

  /** The offset of a slot's response. */
  public int responseOffset(int slot) {
    return layout.responseOffset(slot);
  }
}
