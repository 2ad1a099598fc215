package io.ringcall.roce.internal;

import io.ringcall.internal.config.Option;
import io.ringcall.internal.config.Settings;
import io.ringcall.jni.internal.Fabric;
import io.ringcall.jni.internal.Gid;
import io.ringcall.jni.internal.PeerPath;
import io.ringcall.jni.internal.Port;
import io.ringcall.jni.internal.Verbs;
import java.net.InetAddress;

/**
 * This end of one connection, as {@link EndFinder} has chosen it.
 *
 * @param gid on iWARP, the IP address
 * @param partitionIndex into the port's P_Keys; 0 except on InfiniBand
 */
record LocalEnd(Verbs verbs, Port port, int gidIndex, Gid gid, int mtu, int partitionIndex) {
  private static final int ECN_CAPABLE = 2;

  static int trafficClass(Settings settings) {
    return settings.get(RoceOptions.DSCP) << 2 | (settings.get(RoceOptions.ECN) ? ECN_CAPABLE : 0);
  }

  Fabric fabric() {
    return port.fabric();
  }

  /** An InfiniBand port's IP addresses are those of IPoIB, and only help to choose it. */
  boolean isAt(InetAddress ip) {
    return fabric() == Fabric.INFINIBAND
        ? port.addresses().contains(Gid.of(ip))
        : gid.ip().equals(ip);
  }

  int partitionKey() {
    return fabric() == Fabric.INFINIBAND ? port.subnet().partitionKeys().get(partitionIndex) : 0;
  }

  /** The way to a {@code cpu-roce://} peer, which exchanges neither an MTU nor packet numbers. */
  PeerPath route(Settings settings, Gid peerGid, int peerPair, int peerKey) {
    return route(settings, PeerPath.RemotePair.onRoce(peerGid, peerPair, peerKey), mtu, 0);
  }

  PeerPath route(Settings settings, PeerPath.RemotePair target, int pathMtu, int psn) {
    return new PeerPath(
        gidIndex,
        target,
        psn,
        pathMtu,
        trafficClass(settings),
        settings.get(RoceOptions.SERVICE_LEVEL),
        settings.nanos(Option.LIVENESS));
  }
}
