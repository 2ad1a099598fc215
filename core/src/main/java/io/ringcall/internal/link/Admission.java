package io.ringcall.internal.link;

import io.ringcall.internal.loop.EventLoop;

/**
 * An admitted caller's place among {@code max-connections}. The transport ends it with exactly one
 * of {@link #open} and {@link #cancel}, within {@code handshake-timeout}. It keeps its loop alive
 * until then.
 */
public interface Admission {
  /** The loop that will own the link: the listener's, unless the server has several. */
  EventLoop loop();

  /** Called on {@link #loop}. The link may be written to, or closed, from inside this call. */
  LinkHandler open(Link link);

  /** When the caller last sent a plain request or, before it has, was admitted. Any thread. */
  default long lastHeardNanos() {
    return loop().nanoTime();
  }

  /** The set-up failed. Any thread. */
  void cancel();
}
