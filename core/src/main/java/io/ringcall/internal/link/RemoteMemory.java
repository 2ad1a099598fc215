package io.ringcall.internal.link;

import java.nio.ByteBuffer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Moves bytes between the two ends of a {@link Link} without frames, and without either CPU. Owned
 * by the link's loop. Nothing blocks, and each operation ends in exactly one callback: on the loop,
 * never inside the call, and before {@link LinkHandler#onClosed} unless that has been told already.
 *
 * <p>A stale or foreign descriptor, a range outside the peer's region or an access that it did not
 * give ends the link.
 */
public interface RemoteMemory {
  /** What a region is for. */
  enum Access {
    /**
     * This end's side of its own transfers. A peer may see or spoil it, so links never share one.
     */
    STAGING,
    PEER_READS,
    PEER_WRITES,
    PEER_READS_AND_WRITES
  }

  /** Opens all of one region, to the peer of the link that registered it and to nobody else. */
  record Descriptor(long address, int key) {}

  /** Registered memory. The link closes those that are left before it tells of its own end. */
  interface Region {
    Descriptor descriptor();

    /**
     * Voids the descriptor before it returns, or once this end's own transfers have finished with
     * the region. It may be called again.
     */
    void close();

    /**
     * As {@link #close}, but off the loop, as unpinning is slow. It is done before the link's next
     * registration.
     */
    void closeSoon();
  }

  /**
   * Pins a direct, writable buffer from 0 to its capacity, and keeps it reachable. That is slow, so
   * a region should serve many calls. A failure leaves the link open.
   */
  void register(
      ByteBuffer memory,
      Access access,
      Consumer<Region> onRegistered,
      Consumer<Throwable> onFailure);

  /**
   * Fetches the peer's bytes into a {@link Access#STAGING} region. Transfers take turns with each
   * other and with frames, and need no flush.
   *
   * @param onEnded hears null for success. Until then the local range is the link's
   */
  void read(
      Region into,
      int offset,
      Descriptor from,
      long peerOffset,
      int length,
      Consumer<@Nullable Throwable> onEnded);

  /**
   * As {@link #read}, the other way. A frame that is sent after it has ended arrives after the
   * bytes, or not at all.
   */
  void write(
      Region from,
      int offset,
      Descriptor into,
      long peerOffset,
      int length,
      Consumer<@Nullable Throwable> onEnded);
}
