package io.ringcall.tcp.internal;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.netty.pkitesting.CertificateBuilder;
import io.netty.pkitesting.CertificateBuilder.Algorithm;
import io.netty.pkitesting.X509Bundle;
import io.ringcall.Options;
import io.ringcall.client.Device;
import io.ringcall.contract.Logged;
import io.ringcall.tcp.internal.Certificates.Issued;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TlsFilesTest {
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
  @CsvSource({
    "rsa2048, rsa -traditional",
    "rsa2048, rsa -traditional -outform der",
    "rsa2048, rsa -traditional -aes256 -passout pass:sésame",
    "rsa2048, rsa -traditional -des3 -passout pass:sésame",
    "ecp256, ec",
    "ecp384, ec -aes128 -passout pass:sésame",
    "ecp256, pkcs8 -topk8 -nocrypt -outform der",
    "ecp256, pkcs8 -topk8 -passout pass:sésame",
    "ecp256, pkcs8 -topk8 -v2 des3 -v2prf hmacWithSHA1 -outform der -passout pass:sésame",
    "ed25519, pkcs8 -topk8 -v2 aes128 -v2prf hmacWithSHA512 -passout pass:sésame"
  })
  void aKeyMayBeInAnyFormThatOpensslWrites(Algorithm algorithm, String conversion)
      throws Exception {
    Issued own = authority.issue("own", builder -> builder.algorithm(algorithm));
    // From a file, since the locale may not let the letter through as an argument.
    Path secret = Files.writeString(folder.resolve("secret"), "sésame");
    Path key = openssl(conversion.replace("pass:sésame", "file:" + secret) + " -in " + own.key());
    String files = "tls-cert=" + own.cert() + "&tls-key=" + key;
    assertShows(rig.listen(SERVICE + files + "&tls-password=sésame"), own);
    if (conversion.contains("pass")) {
      assertUnusable(files, "tls-key", "is encrypted", "tls-password is missing");
      assertUnusable(files + "&tls-password=barley", "the password does not open it");
    }
  }

  @Test
  void aCipherThatJavaLacksIsNotBlamedOnThePassword() throws Exception {
    String files = "tls-password=secret&tls-cert=" + first.cert() + "&tls-key=";
    String encrypt = "pkcs8 -topk8 -passout pass:secret -in " + first.key();
    assertShows(rig.listen(SERVICE + files + openssl(encrypt + " -v1 PBE-SHA1-3DES")), first);
    assertUnusable(files + openssl(encrypt + " -scrypt"), "other than PBKDF2", "openssl pkcs8");
  }

  @ParameterizedTest
  @ValueSource(strings = {"secret", ""})
  void aPkcs12FileStandsAloneAndRotates(String password) throws Exception {
    String export = "pkcs12 -export -passout pass:" + password + " -in %s -inkey %s";
    Path store = openssl(export.formatted(first.cert(), first.key()));
    Rig.Host host =
        rig.listen(
            SERVICE
                + "tls-cert="
                + store
                + (password.isEmpty() ? "" : "&tls-password=" + password));
    assertShows(host, first);
    Files.move(openssl(export.formatted(second.cert(), second.key())), store, REPLACE_EXISTING);
    assertShows(host, second);
    assertUnusable("tls-password=barley&tls-cert=" + store, "does not open it", "tls-password");
  }

  @ParameterizedTest
  @ValueSource(strings = {"PKCS12", "JKS"})
  void trustMayBeAKeyStore(String type) throws Exception {
    KeyStore store = KeyStore.getInstance(type);
    store.load(null, null);
    store.setCertificateEntry("root", first.bundle().getRootCertificate());
    Path file = folder.resolve("trust");
    try (OutputStream out = Files.newOutputStream(file)) {
      store.store(out, "changeit".toCharArray());
    }
    String trust = "&tls-trust=" + file + "&tls-trust-password=";
    assertThat(
            rig.dial(rig.listen(SERVICE + first.options()).address() + "?" + trust + "changeit")
                .end()
                .link
                .peer()
                .certificates())
        .containsExactly(first.bundle().getCertificate());
    assertUnusable(first.options() + trust + "barley", "check option tls-trust-password");
  }

  @Test
  void aCertificateMayBeDerOrUtf16() throws Exception {
    String key = "tls-key=" + first.key() + "&tls-cert=";
    assertShows(
        rig.listen(SERVICE + key + openssl("x509 -outform der -in " + first.cert())), first);
    Files.writeString(first.cert(), Files.readString(first.cert()), StandardCharsets.UTF_16);
    assertShows(rig.listen(SERVICE + first.options()), first);
  }

  @ParameterizedTest
  @ValueSource(strings = {"012", "021", "102", "120", "201", "210", "2100"})
  void aChainMayBeInAnyOrder(String order) throws Exception {
    CertificateBuilder authorities = new CertificateBuilder().setIsCertificateAuthority(true);
    X509Bundle root = authorities.copy().subject("CN=root").buildSelfSigned();
    X509Bundle middle = authorities.copy().subject("CN=middle").buildIssuedBy(root);
    X509Bundle leaf =
        new CertificateBuilder()
            .subject("CN=leaf")
            .addSanIpAddress("127.0.0.1")
            .buildIssuedBy(middle);
    List<X509Bundle> chain = List.of(leaf, middle, root);
    StringBuilder text = new StringBuilder(leaf.getPrivateKeyPEM());
    order.chars().forEach(digit -> text.append(chain.get(digit - '0').getCertificatePEM()));
    Path all = Files.writeString(folder.resolve("all.pem"), text);
    Path trust = Files.writeString(folder.resolve("root.pem"), root.getCertificatePEM());

    End caller =
        rig.dial(rig.listen(SERVICE + "tls-cert=" + all).address() + "?tls-trust=" + trust).end();
    assertThat(caller.link.peer().certificates())
        .containsExactly(leaf.getCertificate(), middle.getCertificate(), root.getCertificate());
  }

  @Test
  void aNameWithAnUnderscoreIsVerifiedLikeAnyOther() throws Exception {
    Path cert =
        openssl(
            "req -x509 -subj /CN=own -addext subjectAltName=DNS:shop_1,DNS:*.shop.test -key "
                + first.key());
    String service =
        rig.listen(SERVICE + "tls-key=" + first.key() + "&tls-cert=" + cert).address() + "?";
    String named = service + "tls-trust=" + cert + "&tls-name=";
    for (String name : List.of("Shop_1", "shop_1.", "orders_1.shop.test")) {
      assertThat(rig.dial(named + name).end().link.peer().certificates()).hasSize(1);
    }
    for (String name : List.of("shop_2", "a_b.c.shop.test")) {
      assertThat(rig.dial(named + name).failure()).hasMessageContainingAll("wrong name", "shop_1");
    }
    assertThat(rig.dial(service + "tls-name=shop_1").failure()).hasMessageContaining("not trusted");
  }

  @Test
  void noErrorOrDescriptionShowsAPassword() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Device.at("tls://127.0.0.1:1?tls-password=secret&slots=0"))
        .withMessageContaining("tls-password=***&slots=0");
    assertThat(Options.builder().set("tls-password", "se, cret").build().toString())
        .doesNotContain("cret");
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

  /** Runs a command of OpenSSL's, and gives the file that it wrote. */
  private Path openssl(String arguments) throws Exception {
    Path out = Files.createTempFile(folder, "openssl", "");
    Process process =
        new ProcessBuilder(("openssl " + arguments + " -out " + out).split(" ", -1))
            .redirectErrorStream(true)
            .start();
    String said = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
    assertThat(process.waitFor()).as(said).isZero();
    return out;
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
