package io.ringcall.tcp.internal;

import io.netty.pkitesting.CertificateBuilder;
import io.netty.pkitesting.X509Bundle;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.function.UnaryOperator;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;

/** A fresh authority, which issues certificates for the loopback address as PEM files. */
public final class Certificates {
  /** A certificate and its key. */
  public record Issued(X509Bundle bundle, Path cert, Path key) {
    public String options() {
      return "tls-cert=" + cert + "&tls-key=" + key;
    }
  }

  private final Path folder;
  private final X509Bundle authority;
  private final Path trust;

  public Certificates(Path parent) throws Exception {
    folder = Files.createTempDirectory(parent, "authority");
    authority =
        named(folder.getFileName().toString()).setIsCertificateAuthority(true).buildSelfSigned();
    trust = Files.writeString(folder.resolve("ca.pem"), authority.getCertificatePEM());
  }

  public static CertificateBuilder expired(CertificateBuilder builder) {
    return builder.notBefore(daysFromNow(-2)).notAfter(daysFromNow(-1));
  }

  public static CertificateBuilder notYetValid(CertificateBuilder builder) {
    return builder.notAfter(daysFromNow(2)).notBefore(daysFromNow(1));
  }

  public Path trust() {
    return trust;
  }

  public Issued issue(String name) throws Exception {
    return issue(name, UnaryOperator.identity());
  }

  public Issued issue(String name, UnaryOperator<CertificateBuilder> change) throws Exception {
    return write(name, change.apply(named(name)).buildIssuedBy(authority));
  }

  public Issued selfSigned(String name, UnaryOperator<CertificateBuilder> change) throws Exception {
    return write(name, change.apply(named(name).setIsCertificateAuthority(true)).buildSelfSigned());
  }

  /** Trusts this authority, and shows {@code own} unless that is null. */
  public SSLContext context(String protocol, Issued own) throws Exception {
    SSLContext context = SSLContext.getInstance(protocol);
    context.init(
        own == null ? null : own.bundle.toKeyManagerFactory().getKeyManagers(),
        new TrustManager[] {authority.toTrustManager()},
        null);
    return context;
  }

  private Issued write(String name, X509Bundle bundle) throws Exception {
    return new Issued(
        bundle,
        Files.writeString(folder.resolve(name + ".crt"), bundle.getCertificatePEM()),
        Files.writeString(folder.resolve(name + ".key"), bundle.getPrivateKeyPEM()));
  }

  private static CertificateBuilder named(String name) throws Exception {
    return new CertificateBuilder()
        .subject("CN=" + name)
        .addSanDnsName(name + ".test")
        .addSanIpAddress("127.0.0.1")
        .addSanIpAddress("::1");
  }

  private static Instant daysFromNow(int days) {
    return Instant.now().plus(Duration.ofDays(days));
  }
}
