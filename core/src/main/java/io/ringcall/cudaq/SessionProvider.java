package io.ringcall.cudaq;

import java.util.Optional;

/**
 * A service inside the calling process, found by {@link java.util.ServiceLoader}. It is asked for
 * one session for each device, and declines a mode by giving none. Of several providers, the first
 * that gives a session serves.
 */
public interface SessionProvider {
  /**
   * Java handlers and workers, for {@code host-dispatch}, and for {@code shared-memory} with no GPU
   * session.
   */
  default Optional<HostSession> hostSession(int deviceId) {
    return Optional.empty();
  }

  /** A dispatcher outside the JVM, for {@code gpu-dispatch} and {@code shared-memory}. */
  default Optional<GpuSession> gpuSession(int deviceId) {
    return Optional.empty();
  }
}
