package io.ringcall.jni.internal;

import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * What this machine has for RDMA, for {@code ringcall doctor}.
 *
 * @param obstacle why there are no ports: the shim, the library or a device is missing
 * @param lockedMemoryLimit in bytes, {@link Long#MAX_VALUE} for none; empty without the library
 */
public record RdmaReport(
    Optional<VerbsException> obstacle, List<Port> ports, OptionalLong lockedMemoryLimit) {

  /** Loads the library and opens each device. It blocks, and never throws. */
  public static RdmaReport inspect() {
    OptionalLong limit = OptionalLong.empty();
    try {
      Verbs verbs = Verbs.system();
      limit = OptionalLong.of(verbs.lockedMemoryLimit());
      return new RdmaReport(Optional.empty(), verbs.ports(), limit);
    } catch (VerbsException e) {
      return new RdmaReport(Optional.of(e), List.of(), limit);
    }
  }

  /** Whether the shim and libibverbs both loaded. */
  public boolean hasLibrary() {
    return lockedMemoryLimit.isPresent();
  }
}
