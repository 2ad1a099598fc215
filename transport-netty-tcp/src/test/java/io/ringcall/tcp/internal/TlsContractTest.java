package io.ringcall.tcp.internal;

import io.ringcall.Options;
import io.ringcall.contract.NativeContract;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;

class TlsContractTest extends NativeContract {
  private static Certificates authority;
  private static Certificates.Issued service;

  @BeforeAll
  static void issueCertificates(@TempDir Path folder) throws Exception {
    authority = new Certificates(folder);
    service = authority.issue("service");
  }

  @Override
  protected String listenAddress() {
    return "tls://127.0.0.1:0";
  }

  @Override
  protected void configureServer(Options.Builder options) {
    options.tlsCert(service.cert()).tlsKey(service.key());
  }

  @Override
  protected void configureCaller(Options.Builder options) {
    options.tlsTrust(authority.trust());
  }

  @Override
  protected int manyCalls() {
    return 10_000;
  }
}
