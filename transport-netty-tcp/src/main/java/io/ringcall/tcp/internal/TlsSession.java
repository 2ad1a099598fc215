package io.ringcall.tcp.internal;

import io.netty.handler.codec.DecoderException;
import io.netty.handler.ssl.NotSslRecordException;
import io.ringcall.DeviceCallException;
import io.ringcall.DeviceCallException.Reason;
import io.ringcall.internal.Log;
import java.io.IOException;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateExpiredException;
import java.security.cert.CertificateNotYetValidException;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLHandshakeException;
import javax.net.ssl.SSLPeerUnverifiedException;
import javax.net.ssl.SSLSession;
import org.jspecify.annotations.Nullable;

/**
 * One connection's TLS: who the peer is, and what went wrong in words that say what to mend. The
 * JDK tells some failures apart only by their text, so an unknown text is passed on as it is.
 */
final class TlsSession {
  private static final Pattern ALERT = Pattern.compile("Received fatal alert: (\\w+)");
  private static final Pattern WRONG_NAME =
      Pattern.compile("No subject alternative|No name matching");
  private static final Pattern WRONG_PURPOSE = Pattern.compile("(?i)key ?usage|cert type does not");
  private static final Pattern WEAK =
      Pattern.compile("(?i)algorithm constraints|disabled algorithm");
  private static final Pattern NO_CERTIFICATE = Pattern.compile("Empty \\w+ certificate chain");
  private static final String WITHOUT_TLS = "call it with tcp://, or roce:// without tls=true";
  private static final int MAX_CAUSES = 16;

  private final SSLEngine engine;
  private final String serviceName;
  private final boolean verifyName;
  private final String peer;

  private @Nullable X509Certificate ownCertificate;
  private boolean established;

  /**
   * Wraps an engine that is ready for its handshake.
   *
   * @param verifyName whether the service's name is left for this class to verify
   * @param ownCertificate null if this end has none, or if only its context knows
   */
  TlsSession(
      SSLEngine engine,
      String serviceName,
      boolean verifyName,
      @Nullable X509Certificate ownCertificate) {
    this.verifyName = verifyName;
    this.engine = engine;
    this.serviceName = serviceName;
    this.ownCertificate = ownCertificate;
    this.peer = engine.getUseClientMode() ? "the service" : "the caller";
  }

  SSLEngine engine() {
    return engine;
  }

  SSLSession sslSession() {
    return engine.getSession();
  }

  List<X509Certificate> peerCertificates() {
    try {
      return x509(engine.getSession().getPeerCertificates());
    } catch (SSLPeerUnverifiedException showedNone) {
      return List.of();
    }
  }

  /**
   * Notes that the handshake is done, and gives the refusal of a peer whose certificate is misnamed
   * or out of date. The JDK checks the dates neither of one that is itself trusted, nor in a
   * resumed session.
   */
  Optional<DeviceCallException> establish() {
    established = true;
    Certificate[] shown = engine.getSession().getLocalCertificates();
    if (shown != null) {
      ownCertificate = x509(shown).get(0);
    }
    return peerCertificates().stream()
        .findFirst()
        .flatMap(leaf -> outOfDate(leaf).or(() -> misnamed(leaf)))
        .map(fault -> unauthenticated(peer + "'s certificate " + fault, null));
  }

  /** A {@link DeviceCallException} where waiting will not help. */
  Throwable explain(Throwable failure) {
    Throwable cause =
        failure instanceof DecoderException && failure.getCause() != null
            ? failure.getCause()
            : failure;
    String text = Log.describe(cause);
    if (cause instanceof NotSslRecordException && !established) {
      return DeviceCallException.of(
          Reason.PROTOCOL, false, peer + " does not speak TLS; " + WITHOUT_TLS);
    }
    if (!(cause instanceof SSLException)) {
      return established || !engine.getUseClientMode()
          ? cause
          : new IOException(
              "the TLS handshake was cut short ("
                  + text
                  + "); if the service does not speak TLS, "
                  + WITHOUT_TLS,
              cause);
    }
    String fault = faultOfPeerCertificate(cause);
    if (fault != null) {
      return unauthenticated(fault, cause);
    }
    Matcher alert = ALERT.matcher(text);
    if (alert.find()
        && (alert.group(1).contains("certificate") || alert.group(1).equals("unknown_ca"))) {
      return unauthenticated(
          faultOfOwnCertificate() + " (TLS alert " + alert.group(1) + ")", cause);
    }
    // TLS 1.2 has no alert of its own for a missing certificate.
    if (text.endsWith("alert: handshake_failure") && engine.getUseClientMode()) {
      text +=
          "; either the service requires a certificate and this caller's is missing (tls-cert), or the two share no cipher suite";
    }
    return cause instanceof SSLHandshakeException
        ? unauthenticated("the TLS handshake failed: " + text, cause)
        : cause;
  }

  private @Nullable String faultOfPeerCertificate(Throwable failure) {
    if (NO_CERTIFICATE.matcher(Log.describe(failure)).find()) {
      return peer
          + "'s certificate is missing"
          + (engine.getUseClientMode() ? "" : ", and option tls-client-auth is required");
    }
    List<Throwable> causes =
        Stream.iterate(failure, cause -> cause != null, Throwable::getCause)
            .limit(MAX_CAUSES)
            .toList();
    Throwable root = causes.get(causes.size() - 1);
    String detail = Log.describe(root);
    if (root instanceof CertificateExpiredException) {
      return peer + "'s certificate has expired (" + detail + ")";
    }
    if (root instanceof CertificateNotYetValidException) {
      return peer + "'s certificate is not valid yet (" + detail + ")";
    }
    if (causes.stream().noneMatch(CertificateException.class::isInstance)) {
      return null;
    }
    return peer + "'s certificate " + verdictOn(detail);
  }

  private String verdictOn(String detail) {
    if (WRONG_NAME.matcher(detail).find()) {
      return wrongName(detail);
    }
    if (WRONG_PURPOSE.matcher(detail).find()) {
      return "was issued for another purpose (%s); it needs the extended key usage %s, and the key usage digitalSignature"
          .formatted(detail, engine.getUseClientMode() ? "serverAuth" : "clientAuth");
    }
    if (WEAK.matcher(detail).find()) {
      return "has a key or a signature that this JDK finds too weak (%s); have it issued anew"
          .formatted(detail);
    }
    return "is not trusted (%s); option tls-trust names the authorities to trust, and %s's tls-cert must hold any intermediate ones"
        .formatted(detail, peer);
  }

  private Optional<String> misnamed(X509Certificate certificate) {
    List<String> names = verifyName ? ServiceNames.of(certificate) : List.of();
    return !verifyName || names.stream().anyMatch(name -> ServiceNames.covers(name, serviceName))
        ? Optional.empty()
        : Optional.of(wrongName("it is for " + names));
  }

  private String wrongName(String detail) {
    return "has the wrong name: it is not for '%s' (%s); option tls-name sets the name to verify"
        .formatted(serviceName, detail);
  }

  // An alert says little, but this end can look at what it showed.
  private String faultOfOwnCertificate() {
    boolean caller = engine.getUseClientMode();
    if (ownCertificate == null && caller) {
      return "the service requires a certificate, and this caller's is missing; set options tls-cert and tls-key, or give an sslContext with one that the service trusts";
    }
    String otherwise =
        caller
            ? "is not trusted there, or is not for clientAuth"
            : "is not trusted there, or has the wrong name or purpose";
    return "%s refused this end's certificate, which %s"
        .formatted(
            peer,
            Optional.ofNullable(ownCertificate).flatMap(TlsSession::outOfDate).orElse(otherwise));
  }

  private static Optional<String> outOfDate(X509Certificate certificate) {
    Instant now = Instant.now();
    Instant from = certificate.getNotBefore().toInstant();
    Instant until = certificate.getNotAfter().toInstant();
    if (now.isAfter(until)) {
      return Optional.of("has expired (at " + until + ")");
    }
    return now.isBefore(from)
        ? Optional.of("is not valid yet (not before " + from + ")")
        : Optional.empty();
  }

  private static List<X509Certificate> x509(Certificate[] chain) {
    return Arrays.stream(chain).map(X509Certificate.class::cast).toList();
  }

  private static DeviceCallException unauthenticated(String text, @Nullable Throwable cause) {
    return DeviceCallException.of(Reason.UNAUTHENTICATED, 0, false, text, cause);
  }
}
