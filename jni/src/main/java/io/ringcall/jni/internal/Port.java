package io.ringcall.jni.internal;

import java.util.List;
import java.util.stream.Collectors;

/**
 * One port of an RDMA device, at the moment when it was read.
 *
 * @param state {@code active}, {@code down} and so on
 * @param mtu the active RoCE MTU, in bytes
 * @param gids the entries of its GID table that are in use
 */
public record Port(
    String device, int number, String state, int mtu, boolean ethernet, List<GidEntry> gids) {
  static final List<String> STATES = List.of("unknown", "down", "initialising", "armed", "active");

  /** An entry of a GID table. */
  public record GidEntry(int index, boolean roceV2, Gid gid) {
    @Override
    public String toString() {
      return index + "=" + gid + (roceV2 ? "" : " (not RoCE v2)");
    }
  }

  public boolean isActive() {
    return state.equals("active");
  }

  public String name() {
    return device + " port " + number;
  }

  @Override
  public String toString() {
    return "%s: %s, %s, MTU %d, GIDs [%s]"
        .formatted(
            name(),
            state,
            ethernet ? "Ethernet" : "InfiniBand",
            mtu,
            gids.stream().map(GidEntry::toString).collect(Collectors.joining(", ")));
  }
}
