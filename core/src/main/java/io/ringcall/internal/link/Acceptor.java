package io.ringcall.internal.link;

import java.net.InetAddress;
import org.jspecify.annotations.Nullable;

/** The server, as a listening transport sees it. Called on the listener's loop. */
public interface Acceptor {
  void onListening(Listener listener);

  /** Listening could not start, and nothing is held. */
  void onFailed(Throwable cause);

  /**
   * Asks whether a new caller may connect, before anything is allocated for it. Where the transport
   * cannot notice a vanished caller, this makes room by closing the longest silent one.
   *
   * @param ip the caller's, or null on a transport that has none
   * @throws RefusedException with a sentence that the transport may pass on to the caller
   */
  Seat admit(@Nullable InetAddress ip) throws RefusedException;
}
