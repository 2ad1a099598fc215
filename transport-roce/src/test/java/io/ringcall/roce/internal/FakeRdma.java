package io.ringcall.roce.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.netty.channel.epoll.Epoll;
import io.ringcall.internal.link.LinkRig;
import io.ringcall.jni.internal.Fabric;
import io.ringcall.jni.internal.Gid;
import io.ringcall.jni.internal.Port;
import io.ringcall.jni.internal.Port.GidEntry;
import io.ringcall.jni.internal.Port.Subnet;
import io.ringcall.jni.internal.Verbs;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * Puts two fake devices in the place of the machine's for one test, and checks afterwards that no
 * rule was broken and nothing is left. Their addresses exist only inside the fake.
 */
final class FakeRdma implements BeforeEachCallback, AfterEachCallback {
  static final String CALLER = "fake0";
  static final String SERVICE = "fake1";
  static final Gid CALLER_GID = Gid.ofIpv4(0x7F00_000A);
  static final Gid SERVICE_GID = Gid.ofIpv4(0x7F00_000B);
  static final long LINK_LOCAL = 0xFE80L << 48;

  final FakeShim shim = new FakeShim();

  private final Fabric fabric;

  FakeRdma() {
    this(Fabric.ROCE);
  }

  FakeRdma(Fabric fabric) {
    this.fabric = fabric;
  }

  /** A service's address, with further options that each begin with an ampersand. */
  static String service(String scheme, String options) {
    return scheme + "://127.0.0.1:0?ib-device=" + SERVICE + patiently(options);
  }

  static String caller(Object address, String options) {
    String loop = options.contains("&loop=") ? "" : "&loop=caller";
    return address + "?ib-device=" + CALLER + "&first-call-delay=0s" + loop + patiently(options);
  }

  private static String patiently(String options) {
    return options.contains("handshake-timeout") ? options : options + "&handshake-timeout=2m";
  }

  static Port port(String device, int mtu, GidEntry... gids) {
    List<Gid> addresses = Arrays.stream(gids).map(GidEntry::gid).distinct().toList();
    return new Port(device, 1, Fabric.ROCE, "active", mtu, List.of(gids), addresses, Subnet.NONE);
  }

  static Port infiniband(String device, long subnetPrefix, Subnet subnet) {
    GidEntry gid = new GidEntry(0, false, new Gid(subnetPrefix, subnet.lid()));
    return new Port(device, 1, Fabric.INFINIBAND, "active", 4096, List.of(gid), List.of(), subnet);
  }

  static Port port(Fabric fabric, String device, Gid ip) {
    return switch (fabric) {
      case ROCE -> port(device, 4096, new GidEntry(1, true, ip));
      case INFINIBAND ->
          infiniband(device, LINK_LOCAL, new Subnet((int) ip.low() & 0xFF, false, List.of(0xFFFF)));
      case IWARP, OTHER -> {
        GidEntry mac = new GidEntry(0, false, new Gid(ip.low() << 16, 0));
        yield new Port(device, 1, fabric, "active", 1024, List.of(mac), List.of(ip), Subnet.NONE);
      }
    };
  }

  /** Puts both devices on a fabric. */
  void use(Fabric other) {
    shim.ports.clear();
    shim.ports.addAll(List.of(port(other, CALLER, CALLER_GID), port(other, SERVICE, SERVICE_GID)));
  }

  /** Replaces the port of the same device. */
  void set(Port port) {
    shim.ports.replaceAll(old -> old.device().equals(port.device()) ? port : old);
  }

  /** The one queue pair on a device. */
  FakePair pair(String device) {
    List<FakePair> pairs =
        shim.all(FakePair.class).stream().filter(pair -> pair.device().equals(device)).toList();
    assertThat(pairs).hasSize(1);
    return pairs.get(0);
  }

  void awaitNothingHeld() {
    LinkRig.patiently().until(shim::holdsNothing);
  }

  @Override
  public void beforeEach(ExtensionContext context) {
    assumeTrue(Epoll.isAvailable(), "the fake's descriptors need Linux");
    use(fabric);
    Verbs verbs = new Verbs(shim);
    EndFinder.verbsSource = () -> verbs;
  }

  @Override
  public void afterEach(ExtensionContext context) {
    EndFinder.verbsSource = Verbs::system;
    assertThat(shim.violations).isEmpty();
    awaitNothingHeld();
    assertThat(shim.violations).isEmpty();
  }
}
