package io.ringcall.tcp.internal;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.netty.pkitesting.CertificateBuilder;
import io.ringcall.Options;
import io.ringcall.contract.Logged;
import io.ringcall.tcp.internal.Certificates.Issued;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PemFilesTest {
  private static final String SERVICE = "tls://127.0.0.1:0?";

  @RegisterExtension final Rig rig = new Rig();
  @AutoClose final Logged logs = new Logged();
  @TempDir Path folder;

  private Certificates authority;
  private Issued first;
  private Issued second;

  @BeforeEach
  void issueCertificates() throws Exception {
    authority = new Certificates(folder);
    first = authority.issue("first");
    second = authority.issue("second");
  }

  @Test
  void oneUntidyFileMayHoldCertificateAndKey() throws Exception {
    String text =
        "\uFEFF"
            + Files.readString(first.key())
            + "Bag Attributes\n  café\n"
            + Files.readString(first.cert())
            + "the end";
    Path both = Files.writeString(folder.resolve("both.pem"), text.replaceAll("\r?\n", "\r\n"));
    assertShows(rig.listen(SERVICE + "tls-cert=" + both + "&tls-key=" + both), first);
  }

  @Test
  void aBadRotationKeepsTheOldPairAndIsLoggedOnce() throws Exception {
    Rig.Host host = rig.listen(SERVICE + first.options());
    String certificate = Files.readString(second.cert());

    Files.writeString(first.cert(), certificate.substring(0, 100));
    assertShows(host, first);
    assertShows(host, first);
    assertThat(logs.containing("cut short")).hasSize(1);

    Files.writeString(first.cert(), certificate);
    assertShows(host, first);
    logs.await("does not hold the key");

    Files.copy(second.key(), first.key(), REPLACE_EXISTING);
    assertShows(host, second);
  }

  @Test
  void aKubernetesSecretMayBeSwapped() throws Exception {
    Path data = Files.createSymbolicLink(folder.resolve("..data"), secret(first));
    Path cert = Files.createSymbolicLink(folder.resolve("tls.crt"), data.resolve("tls.crt"));
    Path key = Files.createSymbolicLink(folder.resolve("tls.key"), data.resolve("tls.key"));
    Rig.Host host = rig.listen(SERVICE + "tls-cert=" + cert + "&tls-key=" + key);
    assertShows(host, first);
    Files.move(
        Files.createSymbolicLink(folder.resolve("..new"), secret(second)), data, ATOMIC_MOVE);
    assertShows(host, second);
  }

  @ParameterizedTest
  @ValueSource(strings = {"RSA PRIVATE KEY", "EC PRIVATE KEY", "ENCRYPTED PRIVATE KEY"})
  void anotherFormOfKeyGetsTheCommandThatConvertsIt(String label) throws Exception {
    Files.writeString(first.key(), Files.readString(first.key()).replace("PRIVATE KEY", label));
    assertUnusable(
        first.options(), "tls-key", label, "openssl pkcs8 -topk8 -nocrypt -in " + first.key());
  }

  @Test
  void filesThatAreNoUseAreNamedAtTheStart() throws Exception {
    Path absent = folder.resolve("absent.pem");
    assertUnusable(
        first.options() + "&tls-trust=" + absent, "tls-trust", absent + " does not exist");
    assertUnusable(
        first.options() + "&tls-trust=" + folder, "tls-trust", folder + " cannot be read");
    assertUnusable(
        "tls-cert=" + first.key() + "&tls-key=" + first.key(), "tls-cert", "no BEGIN CERTIFICATE");
    assertUnusable(
        "tls-cert=" + first.cert() + "&tls-key=" + first.cert(), "tls-key", "no BEGIN PRIVATE KEY");
    Issued rsa = authority.issue("rsa", CertificateBuilder::rsa2048);
    assertUnusable("tls-cert=" + first.cert() + "&tls-key=" + rsa.key(), "does not hold the key");
    assertUnusable("tls-cert=" + rsa.cert() + "&tls-key=" + first.key(), "does not hold the key");
  }

  @Test
  void optionsThatCannotWorkAreNamedAtTheStart() throws Exception {
    assertUnusable("", "certificate is missing", "tls-cert");
    assertUnusable("tls-cert=" + first.cert(), "tls-key is missing");
    Options context = Options.builder().sslContext(authority.context("TLS", first)).build();
    assertThatIllegalArgumentException()
        .isThrownBy(() -> rig.listen(SERVICE + first.options(), context))
        .withMessageContaining("tls-cert and sslContext");
  }

  private Path secret(Issued issued) throws Exception {
    Path version = Files.createTempDirectory(folder, "..version");
    Files.copy(issued.cert(), version.resolve("tls.crt"));
    Files.copy(issued.key(), version.resolve("tls.key"));
    return version;
  }

  private void assertShows(Rig.Host host, Issued expected) throws Exception {
    End caller = rig.dial(host.address() + "?tls-trust=" + authority.trust()).end();
    assertThat(caller.link.peer().certificates())
        .containsExactly(expected.bundle().getCertificate());
  }

  private void assertUnusable(String options, String... words) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> rig.listen(SERVICE + options))
        .withMessageContainingAll(words);
  }
}
