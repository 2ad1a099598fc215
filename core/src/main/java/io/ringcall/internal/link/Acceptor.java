package io.ringcall.internal.link;

import java.net.InetAddress;
import org.jspecify.annotations.Nullable;

/** The server, as a listening transport sees it. Called on the listener's loop. */
public interface Acceptor {
  void onListening(Listener listener);

  /** Listening could not start, and nothing is held. The server adds the address to the cause. */
  void onFailed(Throwable cause);

  /**
   * Asks whether a new caller may connect, before anything is allocated for it. Where the transport
   * cannot notice a vanished caller, this makes room by closing the longest silent one.
   *
   * @param ip the caller's, or null on a transport that has none
   * @throws RefusedException with a sentence that the transport may pass on to the caller
   */
  Admission admit(@Nullable InetAddress ip) throws RefusedException;

  /**
   * Closes the caller that has been silent the longest, since before {@code newcomer} came, to free
   * what the newcomer lacks.
   *
   * @param onGone runs on any thread, once that caller holds nothing
   * @return false if there is no such caller
   */
  default boolean evictFor(Admission newcomer, Runnable onGone) {
    return false;
  }

  /** The listener's one link has ended, and it can make no other. */
  default void onOnlyLinkEnded(Throwable cause) {}
}
