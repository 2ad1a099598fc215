package io.ringcall.internal.shm;

/**
 * What ties a {@link RingLink} to its peer beside the rings: it carries the doorbell and the notice
 * of death, and owns the memory. Called on the link's loop.
 */
interface SideChannel {
  /** Leads to {@link RingLink#wake} at the other end. It never blocks or fails. */
  void ring();

  /** Whether the memory has lost pages, so that touching it faults. */
  boolean isTruncated();

  /** Gives up the memory, and leads to {@link RingLink#onPeerGone} at the other end. */
  void release();
}
