package io.ringcall.jni.internal;

import io.ringcall.jni.internal.Port.GidEntry;
import io.ringcall.jni.internal.Port.Subnet;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Reads devices' ports, and works out which of this process's IP addresses lie on each. A GID table
 * cannot tell, since it shows the addresses of every network namespace.
 */
final class PortReader {
  private static final int ADDRESS_FIELDS = 4;
  private static final int GID_FIELDS = 6;
  private static final int PORT_FIELDS = 7;
  private static final int ROCE_V2 = 2;

  private final Verbs verbs;
  private final List<OnInterface> ips = new ArrayList<>();
  private final List<OnInterface> hardware = new ArrayList<>();

  private record OnInterface(long interfaceIndex, Gid gid) {}

  private record Row(int port, GidEntry entry, long interfaceIndex) {
    boolean isAt(OnInterface address) {
      return entry.gid().equals(address.gid)
          && (interfaceIndex == 0 || interfaceIndex == address.interfaceIndex);
    }
  }

  PortReader(Verbs verbs) throws VerbsException {
    this.verbs = verbs;
    long[] table;
    int count = 64;
    do {
      table = new long[count * ADDRESS_FIELDS];
      count = (int) verbs.check("getifaddrs", "this machine", verbs.shim.listAddresses(table));
    } while (count * ADDRESS_FIELDS > table.length);
    for (int at = 0; at < count * ADDRESS_FIELDS; at += ADDRESS_FIELDS) {
      OnInterface address = new OnInterface(table[at], new Gid(table[at + 2], table[at + 3]));
      (table[at + 1] == 0 ? ips : hardware).add(address);
    }
  }

  List<Port> read(RdmaDevice device) throws VerbsException {
    int[][] states = new int[device.portCount()][PORT_FIELDS];
    int tableLength = 0;
    for (int i = 0; i < states.length; i++) {
      verbs.check(
          "ibv_query_port", device.name(), verbs.shim.queryPort(device.handle, i + 1, states[i]));
      tableLength += states[i][3];
    }
    List<Row> table = gidTable(device, tableLength);
    List<Port> ports = new ArrayList<>();
    for (int[] state : states) {
      int number = ports.size() + 1;
      Fabric fabric = device.fabric(state[2] == 1);
      List<Row> rows = table.stream().filter(row -> row.port == number).toList();
      List<Gid> addresses = fabric == Fabric.ROCE ? addressesIn(rows) : addressesBehind(rows);
      ports.add(
          new Port(
              device.name(),
              number,
              fabric,
              Port.STATES.get(state[0] < Port.STATES.size() ? state[0] : 0),
              state[1],
              // Another container may have one of our addresses on its own VLAN.
              rows.stream()
                  .filter(row -> isOurs(row) || !addresses.contains(row.entry.gid()))
                  .map(Row::entry)
                  .toList(),
              addresses,
              fabric == Fabric.INFINIBAND
                  ? new Subnet(state[4], state[5] == 1, partitionKeys(device, number, state[6]))
                  : Subnet.NONE));
    }
    return ports;
  }

  private List<Row> gidTable(RdmaDevice device, int length) throws VerbsException {
    long[] table = new long[Math.max(1, length) * GID_FIELDS];
    long used =
        verbs.check(
            "ibv_query_gid_table", device.name(), verbs.shim.queryGids(device.handle, table));
    List<Row> rows = new ArrayList<>();
    for (int at = 0; at < used * GID_FIELDS; at += GID_FIELDS) {
      Gid gid = new Gid(table[at + 3], table[at + 4]);
      rows.add(
          new Row(
              (int) table[at],
              new GidEntry((int) table[at + 1], table[at + 2] == ROCE_V2, gid),
              table[at + 5]));
    }
    return rows;
  }

  private List<Integer> partitionKeys(RdmaDevice device, int port, int length)
      throws VerbsException {
    List<Integer> keys = new ArrayList<>();
    for (int index = 0; index < length; index++) {
      int key = verbs.shim.queryPartitionKey(device.handle, port, index);
      keys.add((int) verbs.check("ibv_query_pkey", device.name(), key));
    }
    return List.copyOf(keys);
  }

  private boolean isOurs(Row row) {
    return ips.stream().anyMatch(row::isAt);
  }

  /** On RoCE, the GIDs are the addresses. */
  private List<Gid> addressesIn(List<Row> rows) {
    return rows.stream().filter(this::isOurs).map(row -> row.entry.gid()).distinct().toList();
  }

  /** Elsewhere a GID is a hardware address, which an interface shares with its VLANs. */
  private List<Gid> addressesBehind(List<Row> rows) {
    Set<Long> interfaces =
        hardware.stream()
            .filter(
                each ->
                    rows.stream()
                        .anyMatch(
                            row ->
                                row.entry.gid().equals(each.gid)
                                    || row.interfaceIndex == each.interfaceIndex))
            .map(OnInterface::interfaceIndex)
            .collect(Collectors.toSet());
    return ips.stream()
        .filter(ip -> interfaces.contains(ip.interfaceIndex) && !ip.gid.ip().isLinkLocalAddress())
        .map(OnInterface::gid)
        .toList();
  }
}
