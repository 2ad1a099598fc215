package io.ringcall.internal.service;

import io.ringcall.internal.config.Settings;
import io.ringcall.internal.link.Transport;
import reactor.core.publisher.Mono;

/** A transport with callers that cannot wait for a cold JVM. */
public interface WarmingTransport extends Transport {
  /** Whether a server with these settings is handed to its user only after {@link #warmUp}. */
  boolean needsWarmUp(Settings settings);

  /**
   * Gets the path of a call compiled, without running the user's handlers or interceptors. The
   * server is already listening. It never fails: a server that stays cold still works.
   *
   * @param handlers those of the caller that the transport admitted as it began to listen
   */
  Mono<Void> warmUp(Settings settings, HandlerTable handlers, boolean intercepted);
}
