package io.ringcall.spring;

import io.ringcall.server.Server;

/** A bean that changes how the server is built, for what no property can say. */
@FunctionalInterface
public interface ServerCustomizer {
  /** Runs before the server binds, after the properties and the other beans have been applied. */
  void customize(Server.Builder server);
}
