package io.ringcall.cudaq;

import io.ringcall.server.Service;

/** One device's Java handlers, which the channel serves through a ring on a loop of its own. */
@FunctionalInterface
public interface HostSession {
  /** The function table. Asked for once, before {@link #start}. */
  Service service();

  /** Called once the channel is ready, and before any handler. */
  default void start() {}

  /** Called once, after the channel has stopped, even if {@link #start} failed or never came. */
  default void stop() {}
}
