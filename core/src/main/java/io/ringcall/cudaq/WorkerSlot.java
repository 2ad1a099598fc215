package io.ringcall.cudaq;

import io.ringcall.internal.cudaq.Pages;
import java.nio.ByteBuffer;

/**
 * The memory of one {@link Worker}, laid out as a CUDA-Q graph expects. The first word is its
 * mailbox, from which it finds all the rest. Addresses are those that the worker sees.
 *
 * <pre>
 * mailbox   0  u64 the context's address
 * context   0  u64 the request's address     a plain frame
 *           8  u64 the response's address
 *          16  u64 the flag's address
 *          24  u64 what to store in the flag when done
 *          32  u64 the slot size, for each of request and response, the header included
 * </pre>
 *
 * <p>The flag is {@code 0xEEEEEEEEEEEEEEEE} at the launch. The worker writes a response with the
 * request's id, and then sets the flag with release ordering. Instead it may set an error: {@code
 * 0xDEAD} in the top 16 bits, and a code below.
 */
public final class WorkerSlot {
  static final int MAILBOX = 0;
  static final int CONTEXT = 8;

  /** The loop polls it, so it has its cache lines to itself. */
  static final int FLAG = 128;

  static final int REQUEST = 256;

  private static final int FRAME_ALIGNMENT = 256;

  final int responseOffset;

  private final int slotSize;
  private final ByteBuffer memory;

  WorkerSlot(int slotSize) {
    this.slotSize = slotSize;
    this.responseOffset = REQUEST + ((slotSize + FRAME_ALIGNMENT - 1) & -FRAME_ALIGNMENT);
    this.memory = Pages.allocate(responseOffset + slotSize);
  }

  /** A little-endian view of all of it: direct, and whole pages that no other slot shares. */
  public ByteBuffer memory() {
    return Pages.view(memory);
  }

  /** The most that a request or a response may take, the frame's header included. */
  public int slotSize() {
    return slotSize;
  }
}
