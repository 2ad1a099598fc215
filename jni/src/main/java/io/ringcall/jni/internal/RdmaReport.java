package io.ringcall.jni.internal;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * What this machine has for RDMA, for {@code ringcall doctor}.
 *
 * @param obstacle why there are no ports: the shim, the library or a device is missing
 * @param shortcomings by port: why a RoCE one cannot carry {@code cpu-roce://}, or an iWARP one
 *     anything
 * @param lockedMemoryLimit in bytes, {@link Long#MAX_VALUE} for none; empty without the library
 */
public record RdmaReport(
    Optional<VerbsException> obstacle,
    List<Port> ports,
    Map<Port, VerbsException> shortcomings,
    OptionalLong lockedMemoryLimit) {

  /** Loads the library and opens each device. It blocks, and never throws. */
  public static RdmaReport inspect() {
    OptionalLong limit = OptionalLong.empty();
    try {
      Verbs verbs = Verbs.system();
      limit = OptionalLong.of(verbs.lockedMemoryLimit());
      List<Port> ports = verbs.ports();
      return new RdmaReport(Optional.empty(), ports, shortcomingsOf(verbs, ports), limit);
    } catch (VerbsException e) {
      return new RdmaReport(Optional.of(e), List.of(), Map.of(), limit);
    }
  }

  /** Whether the shim and libibverbs both loaded. */
  public boolean hasLibrary() {
    return lockedMemoryLimit.isPresent();
  }

  private static Map<Port, VerbsException> shortcomingsOf(Verbs verbs, List<Port> ports) {
    Map<Port, VerbsException> found = new HashMap<>();
    for (Port port : ports) {
      try {
        if (port.fabric() == Fabric.ROCE) {
          verbs.requireUnreliablePairs(port);
        } else if (port.fabric() == Fabric.IWARP) {
          verbs.connectionManager();
        }
      } catch (VerbsException e) {
        found.put(port, e);
      }
    }
    return found;
  }
}
