package io.ringcall.internal.link;

import io.ringcall.internal.config.Scheme;
import io.ringcall.internal.config.Settings;
import io.ringcall.internal.loop.EventLoop;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Makes the links of one or more schemes. One from another jar is found by {@link
 * java.util.ServiceLoader}, so its constructor must be cheap and load nothing native.
 */
public interface Transport {
  /** The same objects each time. Their traits and options are all that core knows of them. */
  List<Scheme> schemes();

  /**
   * Finds or starts the loop for an end with these settings, usually by {@code
   * Loops.acquire(settings.loopSpec(family, index), ...)}. The caller releases it. It works even
   * where the transport's hardware is missing, which {@link #connect} and {@link #listen} report.
   *
   * @param index 0, or more for the further loops of a server
   * @throws IllegalArgumentException if the settings can never work with this transport
   */
  EventLoop acquireLoop(Settings settings, int index);

  /** Whether {@link #acquireGuestLoop} can ever find a loop. */
  default boolean hasGuestLoops() {
    return false;
  }

  /**
   * Finds or starts a loop for callers that runs inside the application's event loop on the current
   * thread. The caller releases it. Null if there is no such event loop that this transport can
   * use.
   */
  default @Nullable EventLoop acquireGuestLoop() {
    return null;
  }

  /**
   * Starts one attempt to connect. Called on the loop, which it must not block. The dialer hears
   * the outcome later, never from inside this call; the caller cancels an attempt that takes too
   * long. Throwing counts as {@link Dialer#onFailed}.
   */
  Attempt connect(EventLoop loop, Endpoint endpoint, Dialer dialer);

  /**
   * Starts to listen. Called on the loop, which it must not block. The acceptor hears the outcome
   * later, never from inside this call. Throwing counts as {@link Acceptor#onFailed}.
   */
  void listen(EventLoop loop, Endpoint endpoint, Acceptor acceptor);

  /** Null unless the two ends of its links can touch the same memory. It does not block. */
  default @Nullable SharedMemory sharedMemory(Settings settings) {
    return null;
  }
}
