package io.ringcall.server;

import io.ringcall.internal.link.LinkHandler;

/** The service's end of one connection, in either dialect. Owned by its loop. */
interface Session extends LinkHandler {
  /** Refuses new requests, and closes once the others are answered. */
  void drain();

  /** Cancels every handler, and closes. */
  void abort();
}
