package io.ringcall.roce.internal;

import io.ringcall.Dialect;
import io.ringcall.internal.config.Option;
import io.ringcall.internal.config.Settings;
import io.ringcall.internal.link.Endpoint;
import io.ringcall.jni.internal.Gid;
import io.ringcall.jni.internal.Port;
import io.ringcall.jni.internal.Port.GidEntry;
import io.ringcall.jni.internal.QueuePair.Route;
import io.ringcall.jni.internal.Verbs;
import io.ringcall.jni.internal.VerbsException;
import io.ringcall.jni.internal.VerbsException.Problem;
import java.io.IOException;
import java.net.DatagramSocket;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The device, port, GID and MTU of this end of one connection. They are chosen afresh for each,
 * since a GID table changes when an interface does.
 */
record LocalEnd(Verbs verbs, Port port, GidEntry entry, int mtu) {
  /** CUDA-Q's, which its rendezvous does not exchange. */
  private static final int CUDAQ_MTU = 4096;

  private static final int ECN_CAPABLE = 2;
  private static final int ROCE_UDP_PORT = 4791;

  /** Tests put a fake here. */
  static volatile Callable<Verbs> verbsSource = Verbs::system;

  /**
   * Chooses by the options; among what they leave, the address that a listener is bound to, then
   * the one from which the kernel would reach the peer, then the only port. It blocks.
   *
   * @param peer null to take any choice, as a listener does to check that there is one
   */
  static LocalEnd find(Endpoint endpoint, @Nullable InetAddress peer) throws Exception {
    Settings settings = endpoint.settings();
    Verbs verbs = verbsSource.call();
    List<Port> ports = usablePorts(verbs.ports(), settings);
    List<LocalEnd> choices = new ArrayList<>();
    for (Port port : ports) {
      int mtu = Math.min(port.mtu(), settings.find(RoceOptions.MTU).orElse(port.mtu()));
      port.gids().stream()
          .filter(entry -> suits(entry, settings, peer))
          .forEach(entry -> choices.add(new LocalEnd(verbs, port, entry, mtu)));
    }
    if (choices.isEmpty()) {
      throw new VerbsException(
          Problem.NO_GID,
          "no RoCE v2 GID suits %s; give the interface an address, or change options local-ip and gid-index. The table: %s"
              .formatted(wanted(settings, peer), describe(ports)));
    }
    LocalEnd chosen = choose(choices, settings.isServer() ? endpoint.ip() : null, peer);
    chosen.checkMtu(settings);
    return chosen;
  }

  Gid gid() {
    return entry.gid();
  }

  /** The way to a peer, with packet numbers that start at 0. */
  Route route(Settings settings, Gid peerGid, int peerPair, int peerKey, int pathMtu) {
    return route(settings, peerGid, peerPair, peerKey, pathMtu, 0, 0);
  }

  Route route(
      Settings settings,
      Gid peerGid,
      int peerPair,
      int peerKey,
      int pathMtu,
      int peerPsn,
      int psn) {
    int trafficClass =
        settings.get(RoceOptions.DSCP) << 2 | (settings.get(RoceOptions.ECN) ? ECN_CAPABLE : 0);
    int serviceLevel = settings.get(RoceOptions.SERVICE_LEVEL);
    return new Route(
        entry.index(),
        peerGid,
        peerPair,
        peerKey,
        peerPsn,
        psn,
        pathMtu,
        trafficClass,
        serviceLevel);
  }

  private static List<Port> usablePorts(List<Port> all, Settings settings) throws VerbsException {
    List<Port> named =
        all.stream()
            .filter(Port::ethernet)
            .filter(port -> allows(settings, RoceOptions.IB_DEVICE, port.device()))
            .filter(port -> allows(settings, RoceOptions.IB_PORT, port.number()))
            .toList();
    if (named.isEmpty()) {
      throw new VerbsException(
          Problem.NO_DEVICE,
          "there is no RoCE port for ib-device=%s, ib-port=%s; this machine has %s"
              .formatted(
                  settings.find(RoceOptions.IB_DEVICE).orElse("any"),
                  settings.find(RoceOptions.IB_PORT).map(String::valueOf).orElse("any"),
                  describe(all)));
    }
    List<Port> active = named.stream().filter(Port::isActive).toList();
    if (active.isEmpty()) {
      throw new VerbsException(
          Problem.PORT_DOWN,
          "the RDMA port is down; check the cable and `ip link`: " + describe(named));
    }
    return active;
  }

  private static boolean suits(GidEntry entry, Settings settings, @Nullable InetAddress peer) {
    Gid gid = entry.gid();
    boolean familySuits =
        settings.scheme() == RoceTransport.CPU_ROCE
            ? gid.isIpv4()
            : !settings.isServer()
                || peer == null
                || gid.isIpv4() == (peer instanceof Inet4Address);
    return entry.roceV2()
        && familySuits
        && allows(settings, RoceOptions.GID_INDEX, entry.index())
        && allows(settings, RoceOptions.LOCAL_IP, gid.ip());
  }

  private static <T> boolean allows(Settings settings, Option<T> option, T value) {
    return settings.find(option).map(value::equals).orElse(true);
  }

  private static LocalEnd choose(
      List<LocalEnd> choices, @Nullable InetAddress bound, @Nullable InetAddress peer)
      throws VerbsException {
    Optional<LocalEnd> named = withAddress(choices, bound);
    if (named.isEmpty() && peer != null && choices.size() > 1) {
      named = withAddress(choices, sourceAddressTowards(peer));
    }
    if (named.isPresent()) {
      return named.get();
    }
    LocalEnd best = Collections.min(choices, Comparator.comparingInt(LocalEnd::rank));
    List<Port> ports =
        choices.stream()
            .filter(choice -> choice.rank() == best.rank())
            .map(LocalEnd::port)
            .distinct()
            .toList();
    if (ports.size() > 1 && peer != null) {
      throw new VerbsException(
          Problem.NO_GID,
          "several RoCE ports could reach %s; choose with option ib-device or local-ip: %s"
              .formatted(peer.getHostAddress(), describe(ports)));
    }
    return best;
  }

  private static Optional<LocalEnd> withAddress(List<LocalEnd> choices, @Nullable InetAddress ip) {
    return choices.stream().filter(choice -> choice.gid().ip().equals(ip)).findFirst();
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

  private int rank() {
    if (gid().isIpv4()) {
      return 0;
    }
    return gid().ip().isLinkLocalAddress() ? 2 : 1;
  }

  // With unequal MTUs, a frame of more than one packet vanishes without a word.
  private void checkMtu(Settings settings) throws VerbsException {
    int assumed = settings.find(RoceOptions.MTU).orElse(CUDAQ_MTU);
    int slotSize = settings.slotSize(Dialect.PLAIN);
    if (settings.scheme() == RoceTransport.CPU_ROCE && mtu < assumed && mtu < slotSize) {
      throw new VerbsException(
          Problem.MTU,
          "%s has an MTU of %d, the peer is taken to use %d, and slots of %d bytes need the two to be equal; raise the interface's MTU, lower slot-size, or set mtu=%d at both ends"
              .formatted(port.name(), mtu, assumed, slotSize, mtu));
    }
  }

  private static String wanted(Settings settings, @Nullable InetAddress peer) {
    return "local-ip=%s, gid-index=%s%s%s"
        .formatted(
            settings.find(RoceOptions.LOCAL_IP).map(InetAddress::getHostAddress).orElse("any"),
            settings.find(RoceOptions.GID_INDEX).map(String::valueOf).orElse("any"),
            settings.scheme() == RoceTransport.CPU_ROCE ? ", IPv4" : "",
            peer == null ? "" : " and the peer " + peer.getHostAddress());
  }

  private static String describe(List<Port> ports) {
    return ports.stream().map(Port::toString).collect(Collectors.joining("; "));
  }
}
