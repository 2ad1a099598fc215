package io.ringcall.tcp.internal;

import java.net.Socket;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;

class TlsLinkTest extends LinkTest {
  private static Certificates authority;
  private static Certificates.Issued service;

  @BeforeAll
  static void issueCertificates(@TempDir Path folder) throws Exception {
    authority = new Certificates(folder);
    service = authority.issue("service");
  }

  @Override
  String serviceAt(String place, String options) {
    return "tls://" + place + "?" + service.options() + "&" + options;
  }

  @Override
  String callerOf(Rig.Host host, String options) {
    return super.callerOf(host, options) + "&tls-trust=" + authority.trust();
  }

  @Override
  Socket foreignCaller(Rig.Host host) throws Exception {
    return authority
        .context("TLS", null)
        .getSocketFactory()
        .createSocket(rig.socketTo(host), host.address().host(), host.address().port(), true);
  }
}
