package io.ringcall.jni.internal;

import java.util.List;
import java.util.stream.Collectors;

/**
 * One port of an RDMA device, at the moment when it was read.
 *
 * @param state {@code active}, {@code down} and so on
 * @param mtu the active RDMA MTU, in bytes
 * @param gids the entries of its GID table that are in use, by any container of the machine
 * @param addresses the IP addresses that this process has on it
 */
public record Port(
    String device,
    int number,
    Fabric fabric,
    String state,
    int mtu,
    List<GidEntry> gids,
    List<Gid> addresses,
    Subnet subnet) {
  static final List<String> STATES = List.of("unknown", "down", "initialising", "armed", "active");

  /** An entry of a GID table. */
  public record GidEntry(int index, boolean roceV2, Gid gid) {}

  /** What InfiniBand's subnet manager has given the port. Unused P_Keys keep their places. */
  public record Subnet(int lid, boolean needsGlobalHeader, List<Integer> partitionKeys) {
    public static final Subnet NONE = new Subnet(0, false, List.of());

    /** The bit of a P_Key that is set for a full member. The rest names the partition. */
    public static final int FULL_MEMBER = 0x8000;

    @Override
    public String toString() {
      return "LID %d, P_Keys %s"
          .formatted(
              lid,
              partitionKeys.stream()
                  .filter(key -> (key & ~FULL_MEMBER) != 0)
                  .map("0x%04x"::formatted)
                  .toList());
    }
  }

  public boolean isActive() {
    return state.equals("active");
  }

  /** Whether this process can send RoCE v2 from it. */
  public boolean owns(GidEntry entry) {
    return entry.roceV2 && addresses.contains(entry.gid);
  }

  public String name() {
    return device + " port " + number;
  }

  /** Whatever addresses mean on its fabric. */
  public String describeAddresses() {
    return switch (fabric) {
      case ROCE ->
          gids.stream().map(this::describe).collect(Collectors.joining(", ", "GIDs [", "]"));
      case INFINIBAND -> subnet.toString();
      case IWARP, OTHER -> "addresses " + addresses;
    };
  }

  @Override
  public String toString() {
    return "%s: %s, %s, MTU %d, %s".formatted(name(), state, fabric, mtu, describeAddresses());
  }

  private String describe(GidEntry entry) {
    String text = entry.index + "=" + entry.gid;
    if (!entry.roceV2) {
      return text + " (not RoCE v2)";
    }
    return owns(entry) ? text : text + " (on no interface of this process)";
  }
}
