package io.ringcall.cudaq;

import io.ringcall.server.Service;
import java.util.List;

/**
 * One device's Java handlers and workers, which the channel serves through a ring on a loop of its
 * own.
 */
@FunctionalInterface
public interface HostSession {
  /** The Java handlers, if any. Asked for once, before {@link #start}. */
  Service service();

  /**
   * The workers, whose functions the handlers must not have. Asked for once, after {@link
   * #service}. The channel runs them as a {@link WorkerPool}, which it starts before {@link #start}
   * and closes before {@link #stop}. A worker that outlasts the grace still runs then, so whatever
   * it uses is for {@link Worker#stop} to free.
   */
  default List<? extends Worker> workers() {
    return List.of();
  }

  /** Called once the channel is ready, and before any handler. */
  default void start() {}

  /** Called once, after the channel has stopped, even if {@link #start} failed or never came. */
  default void stop() {}
}
