package io.ringcall.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.ringcall.DeviceCallException.Reason;
import io.ringcall.client.Device;
import io.ringcall.spring.BeansTest.Calculator;
import io.ringcall.spring.BeansTest.Sums;
import io.ringcall.spring.BeansTest.User;
import io.ringcall.tcp.internal.Certificates;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.ssl.DefaultSslBundleRegistry;
import org.springframework.boot.ssl.SslBundle;
import org.springframework.boot.ssl.SslBundles;
import org.springframework.boot.ssl.pem.PemSslStoreBundle;
import org.springframework.boot.ssl.pem.PemSslStoreDetails;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import reactor.test.StepVerifier;

class SslBundleTest {
  @TempDir Path folder;

  /** Without RDMA, {@code roce://} stays on the TLS connection that it opened with. */
  @ParameterizedTest
  @ValueSource(strings = {"tls", "roce"})
  void onlyTheAddressChangesWithTheTransport(String scheme) throws Exception {
    SslBundles bundles = new DefaultSslBundleRegistry("own", bundle(new Certificates(folder)));
    ApplicationContextRunner caller =
        Contexts.bare()
            .withBean(SslBundles.class, () -> bundles)
            .withBean(User.class)
            .withPropertyValues(
                "ringcall.devices.self.ssl.bundle=own",
                "ringcall.devices.self.timeout=1m",
                "ringcall.devices.self.fallback=tcp");

    serving(scheme, bundles)
        .withPropertyValues("ringcall.server.tls-client-auth=required")
        .run(
            server ->
                caller
                    .withPropertyValues(
                        "ringcall.devices.self.address=" + Contexts.boundAddress(server))
                    .run(
                        context ->
                            assertThat(
                                    context.getBean(User.class).calculator().addThem(1, 2).block())
                                .isEqualTo(3)));
  }

  @Test
  void newConnectionsUseAReloadedBundle() throws Exception {
    Certificates renewed = new Certificates(folder);
    var bundles = new DefaultSslBundleRegistry("own", bundle(new Certificates(folder)));

    serving("tls", bundles)
        .run(
            context -> {
              String address =
                  Contexts.boundAddress(context) + "?timeout=1m&tls-trust=" + renewed.trust();
              try (Device device = Device.at(address)) {
                StepVerifier.create(device.ready())
                    .verifyErrorMatches(Contexts.failure(Reason.UNAUTHENTICATED));
              }
              bundles.updateBundle("own", bundle(renewed));
              try (Device device = Device.at(address)) {
                assertThat(device.proxy(Calculator.class).addThem(1, 2).block()).isEqualTo(3);
              }
            });
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "ringcall.server.tls-client-auth=required",
        "ringcall.server.address=tls://127.0.0.1:0?tls-client-auth=OPTIONAL"
      })
  void clientAuthenticationNeedsATrustStore(String asking) throws Exception {
    SslBundle trustingEverybody = bundle(new Certificates(folder), null);

    serving("tls", new DefaultSslBundleRegistry("own", trustingEverybody))
        .run(context -> assertThat(context).hasNotFailed())
        .withPropertyValues(asking)
        .run(
            context ->
                assertThat(context)
                    .getFailure()
                    .rootCause()
                    .hasMessageContaining("needs a trust store in SSL bundle 'own'"));
  }

  @Test
  void aReloadedBundleCannotDropItsTrustStore() throws Exception {
    Certificates authority = new Certificates(folder);
    var bundles = new DefaultSslBundleRegistry("own", bundle(authority));

    serving("tls", bundles)
        .withPropertyValues("ringcall.server.tls-client-auth=required")
        .run(
            context ->
                assertThatIllegalStateException()
                    .isThrownBy(() -> bundles.updateBundle("own", bundle(authority, null)))
                    .withMessageContaining("needs a trust store"));
  }

  private static ApplicationContextRunner serving(String scheme, SslBundles bundles) {
    return Contexts.bare()
        .withBean(SslBundles.class, () -> bundles)
        .withBean(Sums.class)
        .withPropertyValues(
            "ringcall.server.address=" + scheme + "://127.0.0.1:0",
            "ringcall.server.fallback=tcp",
            "ringcall.server.ssl.bundle=own");
  }

  private static SslBundle bundle(Certificates authority) throws Exception {
    return bundle(authority, PemSslStoreDetails.forCertificate("file:" + authority.trust()));
  }

  private static SslBundle bundle(Certificates authority, PemSslStoreDetails trust)
      throws Exception {
    Certificates.Issued own = authority.issue("own");
    return SslBundle.of(
        new PemSslStoreBundle(
            PemSslStoreDetails.forCertificate("file:" + own.cert())
                .withPrivateKey("file:" + own.key()),
            trust));
  }
}
