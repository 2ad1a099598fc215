package io.ringcall.roce.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.ringcall.internal.link.LinkProbe;
import io.ringcall.internal.link.LinkRig;
import io.ringcall.internal.link.Peer;
import io.ringcall.tcp.internal.Certificates;
import java.nio.file.Path;

/** {@code roce://} with TLS and a client certificate, whatever then carries the frames. */
final class TlsCase {
  private TlsCase() {}

  static void check(Path folder, String serviceOptions, String callerOptions, String transport)
      throws Exception {
    Certificates authority = new Certificates(folder);
    String tls = "?tls=true&handshake-timeout=2m&tls-trust=" + authority.trust() + "&";
    String serviceTls = tls + "tls-client-auth=required&" + authority.issue("service").options();
    try (LinkRig rig = new LinkRig()) {
      LinkRig.Served served = rig.echoAt("roce://127.0.0.1:0" + serviceTls + "&" + serviceOptions);
      String address = served.address() + tls + authority.issue("alice").options();
      LinkProbe caller = rig.connect(address + "&" + callerOptions);
      caller.assertEchoes(Frames.of("roce", 1, 100));

      Peer peer = served.nextLink().link.peer();
      assertThat(peer.transport()).isEqualTo(caller.link.peer().transport()).isEqualTo(transport);
      assertThat(peer.certificates().get(0).getSubjectX500Principal().getName())
          .isEqualTo("CN=alice");
    }
  }
}
