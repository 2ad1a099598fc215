package io.ringcall.internal.link;

import io.ringcall.internal.config.Address;
import java.util.OptionalInt;
import java.util.OptionalLong;

/** A bound address. Any thread may read it, also after it has closed. */
public interface Listener {
  /** The address as it was given, with the real port. */
  Address address();

  /**
   * Takes no more callers and abandons those still being set up; open links go on. Called once, on
   * the listener's loop.
   *
   * @param onClosed run on that loop once the address can be bound again, which for links that
   *     share the listener's socket is after the last of them has closed
   */
  void close(Runnable onClosed);

  /** Requests that a caller without flow control overwrote before they were read. */
  default long overruns() {
    return 0;
  }

  /** The queue pair that serves a fixed peer, which has no rendezvous to learn it from. */
  default OptionalInt queuePair() {
    return OptionalInt.empty();
  }

  /** The unsigned 32-bit key of the ring that a fixed peer writes to. */
  default OptionalLong remoteKey() {
    return OptionalLong.empty();
  }
}
