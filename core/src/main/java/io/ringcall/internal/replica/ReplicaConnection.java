package io.ringcall.internal.replica;

import io.ringcall.internal.link.LinkHandler;
import org.jspecify.annotations.Nullable;

/**
 * A connection, as the {@link Replica} that made it sees it. It tells that replica when it opens,
 * hears a goodbye and ends. Owned by the loop.
 */
public interface ReplicaConnection extends LinkHandler {
  /** Begins the handshake, or opens at once if the dialect has none. */
  void start();

  /** Takes nothing new, and closes when what it has is answered. */
  void drain();

  /**
   * Closes now, and fails what is in flight.
   *
   * @param cause null if this end chose to
   */
  void close(@Nullable Throwable cause);

  /** The id after which the replica's next connection goes on, where late replies can reach it. */
  default int lastId() {
    return 0;
  }
}
