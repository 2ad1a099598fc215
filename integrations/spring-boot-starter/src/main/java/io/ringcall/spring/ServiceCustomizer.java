package io.ringcall.spring;

import io.ringcall.server.Service;

/**
 * A bean that adds functions to the application's service without an interface.
 *
 * <pre>{@code
 * ServiceCustomizer echo = service -> service.handleNow(ECHO, bytes -> bytes);
 * }</pre>
 */
@FunctionalInterface
public interface ServiceCustomizer {
  /** Runs before the server binds, once the {@link RingcallService} beans have been added. */
  void customize(Service.Builder service);
}
