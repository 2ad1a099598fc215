package io.ringcall.roce.internal;

import io.ringcall.Dialect;
import io.ringcall.internal.Log;
import io.ringcall.internal.config.Option;
import io.ringcall.internal.config.Settings;
import io.ringcall.internal.link.Endpoint;
import io.ringcall.jni.internal.Fabric;
import io.ringcall.jni.internal.Gid;
import io.ringcall.jni.internal.Port;
import io.ringcall.jni.internal.Port.GidEntry;
import io.ringcall.jni.internal.Port.Subnet;
import io.ringcall.jni.internal.Verbs;
import io.ringcall.jni.internal.VerbsException;
import io.ringcall.jni.internal.VerbsException.Problem;
import java.io.IOException;
import java.net.DatagramSocket;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Chooses the device, port, address and MTU of this end of one connection. It does so afresh for
 * each, since a GID table changes when an interface does. It blocks.
 */
final class EndFinder {
  /** CUDA-Q's, which its rendezvous does not exchange. */
  private static final int CUDAQ_MTU = 4096;

  private static final int ROCE_UDP_PORT = 4791;
  private static final int MAX_VLAN_PRIORITY = 7;
  private static final Set<String> WARNINGS_GIVEN = ConcurrentHashMap.newKeySet();

  /** Tests put a fake here. */
  static volatile Callable<Verbs> verbsSource = Verbs::system;

  private final Verbs verbs;
  private final Endpoint endpoint;
  private final Settings settings;
  private final boolean plain;
  private final @Nullable InetAddress peer;

  private EndFinder(Endpoint endpoint, @Nullable InetAddress peer) throws Exception {
    this.verbs = verbsSource.call();
    this.endpoint = endpoint;
    this.settings = endpoint.settings();
    this.plain = settings.scheme() == RoceTransport.CPU_ROCE;
    this.peer = peer;
  }

  /**
   * Chooses by the options; among what they leave, the address that a listener is bound to, then
   * the one from which the kernel would reach the peer, then the only port.
   *
   * @param peer null to take any choice, as a listener does to check that there is one
   * @param peerFabric null where this end is the first to choose
   */
  static LocalEnd find(Endpoint endpoint, @Nullable InetAddress peer, @Nullable Fabric peerFabric)
      throws Exception {
    Set<Fabric> fabrics =
        endpoint.settings().scheme() == RoceTransport.RDMA
            ? EnumSet.of(Fabric.ROCE, Fabric.INFINIBAND, Fabric.IWARP)
            : EnumSet.of(Fabric.ROCE);
    if (peerFabric != null && !fabrics.contains(peerFabric)) {
      throw new VerbsException(
          Problem.UNSUPPORTED,
          "the caller is on %s, and roce:// takes only RoCE; listen on rdma://"
              .formatted(peerFabric));
    }
    return new EndFinder(endpoint, peer).findOn(peerFabric == null ? fabrics : Set.of(peerFabric));
  }

  private LocalEnd findOn(Set<Fabric> fabrics) throws VerbsException {
    List<Port> ports = activePorts(fabrics);
    List<LocalEnd> choices = new ArrayList<>();
    VerbsException shortcoming = null;
    for (Port port : ports) {
      try {
        choices.addAll(choicesOn(port));
      } catch (VerbsException e) {
        shortcoming = e;
      }
    }
    if (choices.isEmpty()) {
      throw shortcoming != null ? shortcoming : noAddress(ports);
    }
    LocalEnd chosen = choose(choices);
    checkMtu(chosen);
    checkServiceLevel(chosen);
    return chosen;
  }

  private List<Port> activePorts(Set<Fabric> fabrics) throws VerbsException {
    Optional<String> device = settings.find(RoceOptions.IB_DEVICE);
    List<Port> all = verbs.ports(device.orElse(null));
    List<Port> named =
        all.stream()
            .filter(port -> allows(RoceOptions.IB_DEVICE, port.device()))
            .filter(port -> allows(RoceOptions.IB_PORT, port.number()))
            .toList();
    List<Port> suitable = named.stream().filter(port -> fabrics.contains(port.fabric())).toList();
    if (suitable.isEmpty()) {
      boolean rdmaWould =
          settings.scheme() == RoceTransport.ROCE
              && named.stream().anyMatch(port -> port.fabric() != Fabric.OTHER);
      throw new VerbsException(
          Problem.NO_DEVICE,
          "there is no %s port for ib-device=%s, ib-port=%s%s; this machine has %s"
              .formatted(
                  fabrics.stream().map(Fabric::toString).collect(Collectors.joining(" or ")),
                  device.orElse("any"),
                  settings.find(RoceOptions.IB_PORT).map(String::valueOf).orElse("any"),
                  rdmaWould ? "; use rdma:// for InfiniBand and iWARP" : "",
                  describe(all)));
    }
    List<Port> active = suitable.stream().filter(Port::isActive).toList();
    if (active.isEmpty()) {
      boolean infiniband = suitable.stream().anyMatch(port -> port.fabric() == Fabric.INFINIBAND);
      throw new VerbsException(
          Problem.PORT_DOWN,
          "the RDMA port is down; check the cable and %s: %s"
              .formatted(infiniband ? "the subnet manager" : "`ip link`", describe(suitable)));
    }
    return active;
  }

  private List<LocalEnd> choicesOn(Port port) throws VerbsException {
    int mtu = Math.min(port.mtu(), settings.find(RoceOptions.MTU).orElse(port.mtu()));
    int partition = port.fabric() == Fabric.INFINIBAND ? partitionIndex(port) : 0;
    List<LocalEnd> choices =
        entriesOf(port).stream()
            .map(entry -> new LocalEnd(verbs, port, entry.index(), entry.gid(), mtu, partition))
            .filter(end -> settings.find(RoceOptions.LOCAL_IP).map(end::isAt).orElse(true))
            .toList();
    if (!choices.isEmpty() && plain) {
      verbs.requireUnreliablePairs(port);
    } else if (!choices.isEmpty() && port.fabric() == Fabric.IWARP) {
      verbs.connectionManager();
    }
    return choices;
  }

  private List<GidEntry> entriesOf(Port port) {
    List<GidEntry> indexed =
        port.gids().stream().filter(entry -> allows(RoceOptions.GID_INDEX, entry.index())).toList();
    // An option may name another namespace's GID. Nothing else takes one.
    boolean named =
        settings.find(RoceOptions.GID_INDEX).isPresent()
            || settings.find(RoceOptions.LOCAL_IP).isPresent();
    return switch (port.fabric()) {
      case ROCE ->
          indexed.stream()
              .filter(
                  entry -> (named ? entry.roceV2() : port.owns(entry)) && familySuits(entry.gid()))
              .toList();
      case INFINIBAND -> indexed.stream().limit(1).toList();
      case IWARP, OTHER ->
          port.addresses().stream()
              .filter(this::familySuits)
              .map(ip -> new GidEntry(0, false, ip))
              .toList();
    };
  }

  private boolean familySuits(Gid gid) {
    return plain
        ? gid.isIpv4()
        : !settings.isServer() || peer == null || gid.isIpv4() == (peer instanceof Inet4Address);
  }

  /**
   * The table's first entry, unless an option names a partition: then a full member's if it can.
   */
  private int partitionIndex(Port port) throws VerbsException {
    Optional<Integer> wanted = settings.find(RoceOptions.PKEY);
    if (wanted.isEmpty()) {
      return 0;
    }
    List<Integer> keys = port.subnet().partitionKeys();
    int partition = wanted.get() & ~Subnet.FULL_MEMBER;
    int full = keys.indexOf(partition | Subnet.FULL_MEMBER);
    int index = full >= 0 ? full : keys.indexOf(partition);
    if (index < 0 || partition == 0) {
      throw new VerbsException(
          Problem.NO_GID,
          "the subnet manager has not put the port in the partition pkey=0x%04x: %s"
              .formatted(wanted.get(), port));
    }
    return index;
  }

  private LocalEnd choose(List<LocalEnd> choices) throws VerbsException {
    choices.sort(Comparator.comparingInt(EndFinder::rank).thenComparing(LocalEnd::fabric));
    Optional<LocalEnd> named = at(choices, settings.isServer() ? endpoint.ip() : null);
    if (named.isEmpty() && peer != null && choices.size() > 1) {
      named = at(choices, sourceAddressTowards(peer));
    }
    LocalEnd best = choices.get(0);
    if (named.isPresent() || peer == null) {
      return named.orElse(best);
    }
    List<LocalEnd> equals = choices.stream().filter(choice -> rank(choice) == rank(best)).toList();
    List<Port> ports = equals.stream().map(LocalEnd::port).distinct().toList();
    if (ports.size() > 1) {
      throw new VerbsException(
          Problem.NO_GID,
          "several RDMA ports could reach %s; choose with option ib-device or local-ip: %s"
              .formatted(peer.getHostAddress(), describe(ports)));
    }
    if (equals.size() > 1) {
      warnOnce(
          "%s has the addresses %s, and nothing tells which to use, so RDMA takes %s; if another is on the lossless VLAN, name it with option local-ip"
              .formatted(
                  best.port().name(), equals.stream().map(LocalEnd::gid).toList(), best.gid()));
    }
    return best;
  }

  private static Optional<LocalEnd> at(List<LocalEnd> choices, @Nullable InetAddress ip) {
    return choices.stream().filter(choice -> ip != null && choice.isAt(ip)).findFirst();
  }

  // Connecting a datagram socket asks the routing table, and sends nothing.
  private static @Nullable InetAddress sourceAddressTowards(InetAddress peer) {
    try (DatagramSocket socket = new DatagramSocket(null)) {
      socket.connect(new InetSocketAddress(peer, ROCE_UDP_PORT));
      return socket.getLocalAddress();
    } catch (IOException noRoute) {
      return null;
    }
  }

  private static int rank(LocalEnd end) {
    if (end.gid().isIpv4() || end.fabric() == Fabric.INFINIBAND) {
      return 0;
    }
    return end.gid().ip().isLinkLocalAddress() ? 2 : 1;
  }

  // With unequal MTUs, a frame of more than one packet vanishes without a word.
  private void checkMtu(LocalEnd end) throws VerbsException {
    int assumed = settings.find(RoceOptions.MTU).orElse(CUDAQ_MTU);
    int slotSize = settings.slotSize(Dialect.PLAIN);
    if (plain && end.mtu() < assumed && end.mtu() < slotSize) {
      throw new VerbsException(
          Problem.MTU,
          "%s has an MTU of %d, the peer is taken to use %d, and slots of %d bytes need the two to be equal; raise the interface's MTU, lower slot-size, or set mtu=%d at both ends"
              .formatted(end.port().name(), end.mtu(), assumed, slotSize, end.mtu()));
    }
  }

  private void checkServiceLevel(LocalEnd end) {
    int level = settings.get(RoceOptions.SERVICE_LEVEL);
    if (end.fabric() == Fabric.ROCE && level > MAX_VLAN_PRIORITY) {
      warnOnce(
          "on RoCE, option service-level is a VLAN priority from 0 to %d, so a card takes %d as %d"
              .formatted(MAX_VLAN_PRIORITY, level, level & MAX_VLAN_PRIORITY));
    }
  }

  private VerbsException noAddress(List<Port> ports) {
    return new VerbsException(
        Problem.NO_GID,
        "no RDMA address of this process suits local-ip=%s, gid-index=%s%s%s; give the interface an address, or change options local-ip and gid-index. The ports: %s"
            .formatted(
                settings.find(RoceOptions.LOCAL_IP).map(InetAddress::getHostAddress).orElse("any"),
                settings.find(RoceOptions.GID_INDEX).map(String::valueOf).orElse("any"),
                plain ? ", IPv4" : "",
                peer == null ? "" : " and the peer " + peer.getHostAddress(),
                describe(ports)));
  }

  private <T> boolean allows(Option<T> option, T value) {
    return settings.find(option).map(value::equals).orElse(true);
  }

  private static void warnOnce(String text) {
    if (WARNINGS_GIVEN.add(text)) {
      Log.warn(text);
    }
  }

  private static String describe(List<Port> ports) {
    return ports.stream().map(Port::toString).collect(Collectors.joining("; "));
  }
}
