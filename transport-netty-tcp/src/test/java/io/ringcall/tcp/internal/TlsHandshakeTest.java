package io.ringcall.tcp.internal;

import static io.ringcall.tcp.internal.Frames.ofNative;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.pkitesting.CertificateBuilder;
import io.netty.pkitesting.CertificateBuilder.Algorithm;
import io.ringcall.DeviceCallException;
import io.ringcall.DeviceCallException.Reason;
import io.ringcall.Options;
import io.ringcall.contract.Logged;
import io.ringcall.internal.link.Rejection;
import io.ringcall.tcp.internal.Certificates.Issued;
import java.nio.file.Path;
import java.security.cert.X509Certificate;
import java.util.concurrent.CompletableFuture;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import javax.net.ssl.X509TrustManager;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Who gets in, and what each end is told of those who do not. */
class TlsHandshakeTest {
  private static Certificates authority;
  private static Certificates stranger;
  private static Issued good;
  private static String trust;

  @RegisterExtension final Rig rig = new Rig();
  @AutoClose final Logged logs = new Logged();

  @BeforeAll
  static void issueCertificates(@TempDir Path folder) throws Exception {
    authority = new Certificates(folder);
    stranger = new Certificates(folder);
    good = authority.issue("good");
    trust = "&tls-trust=" + authority.trust();
  }

  @ParameterizedTest
  @EnumSource(names = {"rsa2048", "ecp256", "ecp384", "ed25519"})
  void eachEndSeesTheOthersVerifiedChain(Algorithm algorithm) throws Exception {
    Issued own = authority.issue("own", builder -> builder.algorithm(algorithm));
    Rig.Host host = listenRequiringCertificates(own);
    End caller = dial(host, own.options() + trust).end();
    End service = greet(caller, host);
    assertThat(caller.link.peer().certificates()).containsExactly(own.bundle().getCertificate());
    assertThat(service.link.peer().certificates()).containsExactly(own.bundle().getCertificate());
    assertThat(service.link.peer().transport()).isEqualTo("tls");
  }

  @Test
  void anOptionalCertificateMayBeMissingButNotUntrusted() throws Exception {
    Rig.Host host = listen(good.options() + trust + "&tls-client-auth=optional");
    assertThat(greet(dial(host, trust).end(), host).link.peer().certificates()).isEmpty();
    assertRefused(dial(host, stranger.issue("caller").options() + trust), "not trusted");
  }

  @Test
  void aWrongNameIsRefusedUnlessTheCheckIsOff() throws Exception {
    Rig.Host host = listen(good.options());
    assertRefused(
        dial(host, "tls-name=other.test" + trust), "wrong name", "other.test", "tls-name");
    logs.await("the caller refused this end's certificate");
    greet(dial(host, "tls-name=good.test" + trust).end(), host);
    greet(dial(host, "tls-name=other.test&tls-verify-name=false" + trust).end(), host);
  }

  @ParameterizedTest
  @ValueSource(strings = {"TLSv1.2", "TLSv1.3"})
  void givenContextsWorkAndStillCheckTheName(String protocol) throws Exception {
    Rig.Host host =
        rig.listen(
            "tls://127.0.0.1:0?tls-client-auth=required",
            Options.builder().sslContext(authority.context("TLS", good)).build());
    Options options = Options.builder().sslContext(authority.context(protocol, good)).build();
    End service = greet(rig.dial(host.address().toString(), options).end(), host);
    assertThat(service.link.peer().certificates()).startsWith(good.bundle().getCertificate());
    assertRefused(rig.dial(host.address() + "?tls-name=other.test", options), "wrong name");
  }

  @Test
  void aCertificateForAnotherPurposeIsNotCalledUntrusted() throws Exception {
    Issued forCallers = authority.issue("own", CertificateBuilder::addExtendedKeyUsageClientAuth);
    assertRefused(dial(listen(forCallers.options()), trust), "another purpose", "serverAuth");
  }

  @Test
  void aHandshakeThatIsStuckInItsWorkHoldsUpNeitherTheLoopNorAnother() throws Exception {
    CompletableFuture<Void> entered = new CompletableFuture<>();
    CompletableFuture<Void> released = new CompletableFuture<>();
    TrustManager slow =
        new X509TrustManager() {
          @Override
          public void checkServerTrusted(X509Certificate[] chain, String type) {
            entered.complete(null);
            released.join();
          }

          @Override
          public void checkClientTrusted(X509Certificate[] chain, String type) {}

          @Override
          public X509Certificate[] getAcceptedIssuers() {
            return new X509Certificate[0];
          }
        };
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(null, new TrustManager[] {slow}, null);
    Rig.Host host = listen(good.options());
    Rig.Caller stuck =
        rig.dial(host.address().toString(), Options.builder().sslContext(context).build());
    try {
      Rig.result(entered);
      greet(dial(host, trust).end(), host);
    } finally {
      released.complete(null);
    }
    greet(stuck.end(), host);
  }

  @Test
  void anUntrustedServiceIsRefused() throws Exception {
    Rig.Host host = listen(stranger.issue("service").options());
    assertRefused(dial(host, trust), "the service's certificate is not trusted", "tls-trust");
    assertRefused(dial(host, "tls-verify-name=false"), "not trusted");
  }

  @Test
  void aServiceWhoseCertificateIsOutOfDateIsRefused() throws Exception {
    Issued expired = authority.issue("expired", Certificates::expired);
    assertRefused(dial(listen(expired.options()), trust), "the service's certificate has expired");
    logs.await("refused this end's certificate, which has expired");
    Issued early = authority.issue("early", Certificates::notYetValid);
    assertRefused(dial(listen(early.options()), trust), "is not valid yet");
  }

  @Test
  void aTrustedSelfSignedCertificateStillExpires() throws Exception {
    Issued expired = authority.selfSigned("pinned", Certificates::expired);
    assertRefused(dial(listen(expired.options()), "tls-trust=" + expired.cert()), "has expired");

    Rig.Host host =
        listen(good.options() + "&tls-client-auth=required&tls-trust=" + expired.cert());
    assertRejected(
        dial(host, expired.options() + trust),
        Reason.UNAUTHENTICATED,
        "the caller's certificate has expired");
  }

  @Test
  void aCallerWithNoCertificateIsRefused() throws Exception {
    assertRefused(dial(listenRequiringCertificates(good), trust), "missing", "tls-cert");
    logs.await("the caller's certificate is missing");
  }

  @Test
  void aCallerWithNoCertificateIsRefusedByTls12() throws Exception {
    Options options = Options.builder().sslContext(authority.context("TLSv1.2", null)).build();
    assertRefused(
        rig.dial(listenRequiringCertificates(good).address().toString(), options), "missing");
  }

  @Test
  void anUntrustedCallerIsRefused() throws Exception {
    assertRefused(
        dial(listenRequiringCertificates(good), stranger.issue("caller").options() + trust),
        "the service refused this end's certificate, which is not trusted");
    logs.await("the caller's certificate is not trusted");
  }

  @Test
  void anExpiredCallerIsRefused() throws Exception {
    Issued expired = authority.issue("caller", Certificates::expired);
    assertRefused(
        dial(listenRequiringCertificates(good), expired.options() + trust),
        "the service refused this end's certificate, which has expired");
    logs.await("the caller's certificate has expired");
  }

  @Test
  void aTcpCallerIsToldToUseTls() throws Exception {
    Rig.Caller caller = rig.dial("tcp://127.0.0.1:" + listen(good.options()).address().port());
    caller.end().send(ofNative(1, 24));
    assertRejected(caller, Reason.PROTOCOL, "call it with tls://");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aTlsCallerIsToldToUseTcp(boolean serviceAnswers) throws Exception {
    Rig.Host host = rig.listen("tcp://127.0.0.1:0");
    host.closesAtEndOfInput = !serviceAnswers;
    Rig.Caller caller = rig.dial("tls://127.0.0.1:" + host.address().port() + "?" + trust);
    if (serviceAnswers) {
      host.take().send(Frames.ofPlain(1, 24));
    }
    assertThat(caller.failure())
        .hasMessageContainingAll("does not speak TLS", "call it with tcp://");
  }

  @Test
  void aCancelledHandshakeClosesItsSocketAndSaysNothing() throws Exception {
    Rig.Host host = rig.listen("tcp://127.0.0.1:0");
    host.closesAtEndOfInput = false;
    Rig.Caller caller = rig.dial("tls://127.0.0.1:" + host.address().port() + "?" + trust);
    End service = host.take();
    assertThat(Rig.call(caller.loop, caller.attempt::step)).contains("TLS handshake");
    Rig.run(caller.loop, caller.attempt::cancel);
    service.close();
    Rig.result(service.closed);
    assertThat(caller.outcome).isNotDone();
  }

  private Rig.Host listen(String options) throws Exception {
    return rig.listen("tls://127.0.0.1:0?" + options);
  }

  private Rig.Host listenRequiringCertificates(Issued own) throws Exception {
    return listen(own.options() + trust + "&tls-client-auth=required");
  }

  private Rig.Caller dial(Rig.Host host, String options) throws Exception {
    return rig.dial(host.address() + "?" + options);
  }

  private static End greet(End caller, Rig.Host host) throws Exception {
    caller.send(ofNative(1, 24));
    End service = host.take();
    assertThat(service.take()).isEqualTo(ofNative(1, 24));
    return service;
  }

  private static void assertRefused(Rig.Caller caller, String... words) {
    assertFailure(caller.failure(), Reason.UNAUTHENTICATED, words);
  }

  private static void assertRejected(Rig.Caller caller, Reason reason, String text)
      throws Exception {
    byte[] frame = caller.end().take();
    assertFailure(Rejection.read(Frames.view(frame), 0, frame.length), reason, text);
  }

  private static void assertFailure(Throwable failure, Reason reason, String... words) {
    assertThat(failure)
        .isInstanceOfSatisfying(
            DeviceCallException.class, e -> assertThat(e.reason()).isEqualTo(reason))
        .hasMessageContainingAll(words);
  }
}
