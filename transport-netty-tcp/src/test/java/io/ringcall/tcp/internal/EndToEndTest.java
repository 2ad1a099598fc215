package io.ringcall.tcp.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.ringcall.DeviceCallException.Reason;
import io.ringcall.Options;
import io.ringcall.client.Device;
import io.ringcall.contract.Ends;
import io.ringcall.internal.wire.PlainFrame;
import io.ringcall.server.IncomingCall;
import io.ringcall.server.Service;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.publisher.Mono;

/** Who may call, as a user of the public API sees it. */
class EndToEndTest extends Ends {
  public interface Doorman {
    Mono<String> whoAmI();
  }

  private static Certificates authority;
  private static Certificates stranger;
  private static String trust;
  private static String serviceKeys;

  @BeforeAll
  static void issueCertificates(@TempDir Path folder) throws Exception {
    authority = new Certificates(folder);
    stranger = new Certificates(folder);
    trust = "&tls-trust=" + authority.trust();
    serviceKeys = authority.issue("service").options();
  }

  @ParameterizedTest
  @ValueSource(strings = {"native", "plain"})
  void aHandlerReadsTheVerifiedCaller(String dialect) throws Exception {
    String address =
        serveTrustedCallers()
            + "?dialect="
            + dialect
            + trust
            + "&"
            + authority.issue("billing").options();
    expect(device(address).proxy(Doorman.class).whoAmI(), "CN=billing");
  }

  @Test
  void aCallSaysWhatIsWrongWithTheServicesCertificate() throws Exception {
    String good = serve("tls", serviceKeys);
    assertFails(good + "?tls-name=other.test" + trust, Reason.UNAUTHENTICATED, "wrong name");
    assertFails(good + "?tls-trust=" + stranger.trust(), Reason.UNAUTHENTICATED, "not trusted");
    String expired = serve("tls", authority.issue("old", Certificates::expired).options());
    assertFails(expired + "?" + trust, Reason.UNAUTHENTICATED, "has expired");
  }

  @Test
  void aCallSaysWhatIsWrongWithItsOwnCertificate() throws Exception {
    String address = serveTrustedCallers() + "?" + trust + "&";
    assertFails(address, Reason.UNAUTHENTICATED, "missing");
    assertFails(
        address + stranger.issue("caller").options(), Reason.UNAUTHENTICATED, "not trusted");
    assertFails(
        address + authority.issue("caller", Certificates::expired).options(),
        Reason.UNAUTHENTICATED,
        "has expired");
  }

  @Test
  void theWrongSchemeGetsAHint() {
    assertFails(serve("tls", serviceKeys).replace("tls:", "tcp:"), Reason.PROTOCOL, "tls://");
    assertFails(
        serve("tcp", "").replace("tcp:", "tls:") + "?" + trust,
        Reason.PROTOCOL,
        "does not speak TLS");
  }

  @Test
  void aCallerOutsideTheAllowListIsDenied() {
    assertFails(serve("tcp", "allow=10.0.0.0/8"), Reason.DENIED, "allow");
    assertFails(
        serve("tls", "allow=10.0.0.0/8&" + serviceKeys) + "?" + trust, Reason.DENIED, "allow");
  }

  @Test
  void aScriptThatSendsAndHalfClosesGetsEveryAnswer() throws Exception {
    URI address = URI.create(serve("tcp", "slots=4"));
    byte[][] requests = new byte[100][];
    byte[][] replies = new byte[requests.length][];
    for (int i = 0; i < requests.length; i++) {
      requests[i] = Frames.ofPlain(i + 1, 24 + i);
      replies[i] = requests[i].clone();
      PlainFrame.putHeader(
          Frames.view(requests[i]), 0, PlainFrame.REQUEST_MAGIC, ECHO.id(), i, i + 1, 0);
      PlainFrame.putHeader(Frames.view(replies[i]), 0, PlainFrame.RESPONSE_MAGIC, 0, i, i + 1, 0);
    }
    try (Socket script = new Socket(address.getHost(), address.getPort())) {
      script.setSoTimeout(Rig.PATIENCE_SECONDS * 1000);
      script.getOutputStream().write(Frames.join(requests));
      script.shutdownOutput();
      assertThat(script.getInputStream().readAllBytes()).isEqualTo(Frames.join(replies));
    }
  }

  private String serveTrustedCallers() {
    return serve("tls", serviceKeys + trust + "&tls-client-auth=required");
  }

  @Test
  void refusesToAskForCertificatesWithoutSayingWhomToTrust() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> serve("tls", "tls-cert=a.pem&tls-key=a.key&tls-client-auth=required"))
        .withMessageContaining("needs tls-trust");
  }

  private String serve(String scheme, String options) {
    Doorman doorman =
        () ->
            Mono.deferContextual(
                context ->
                    Mono.just(
                        IncomingCall.from(context)
                            .caller()
                            .certificates()
                            .get(0)
                            .getSubjectX500Principal()
                            .getName()));
    Service service =
        Service.builder().add(Doorman.class, doorman).handleNow(ECHO, bytes -> bytes).build();
    return track(serverAt(scheme + "://127.0.0.1:0", options).bind(service).block(PATIENCE))
        .address();
  }

  private Device device(String address) {
    return track(Device.at(address, Options.builder().timeout(PATIENCE).build()));
  }

  private void assertFails(String address, Reason reason, String text) {
    expectFailure(device(address).call(ECHO, new byte[1]), reason, false, text);
  }
}
