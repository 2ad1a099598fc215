package io.ringcall.roce.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.netty.channel.epoll.Epoll;
import io.ringcall.internal.link.LinkRig;
import io.ringcall.jni.internal.Gid;
import io.ringcall.jni.internal.Port;
import io.ringcall.jni.internal.Port.GidEntry;
import io.ringcall.jni.internal.Verbs;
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

  final FakeShim shim = new FakeShim();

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
    return new Port(device, 1, "active", mtu, true, List.of(gids));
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
    shim.ports.add(port(CALLER, 4096, new GidEntry(1, true, CALLER_GID)));
    shim.ports.add(port(SERVICE, 4096, new GidEntry(1, true, SERVICE_GID)));
    Verbs verbs = new Verbs(shim);
    LocalEnd.verbsSource = () -> verbs;
  }

  @Override
  public void afterEach(ExtensionContext context) {
    LocalEnd.verbsSource = Verbs::system;
    assertThat(shim.violations).isEmpty();
    awaitNothingHeld();
    assertThat(shim.violations).isEmpty();
  }
}
