package io.ringcall.tcp.internal;

import java.security.cert.CertificateParsingException;
import java.security.cert.X509Certificate;
import java.util.Collection;
import java.util.List;

/**
 * Verifies the names that the JDK refuses even where a certificate bears them: those with an
 * underscore, as containers have.
 */
final class ServiceNames {
  private static final Integer DNS_NAME = 2;

  private ServiceNames() {}

  static boolean suitsJdk(String host) {
    return !host.contains("_");
  }

  /** The DNS names among the certificate's alternative names. */
  static List<String> of(X509Certificate certificate) {
    try {
      Collection<List<?>> names = certificate.getSubjectAlternativeNames();
      return names == null
          ? List.of()
          : names.stream()
              .filter(name -> name.get(0).equals(DNS_NAME))
              .map(name -> String.valueOf(name.get(1)))
              .toList();
    } catch (CertificateParsingException unreadable) {
      return List.of();
    }
  }

  /** A wildcard stands for the whole first label, under a domain of two labels or more. */
  static boolean covers(String certified, String host) {
    String name = host.endsWith(".") ? host.substring(0, host.length() - 1) : host;
    int dot = name.indexOf('.');
    return certified.equalsIgnoreCase(name)
        || (dot > 0
            && name.lastIndexOf('.') > dot
            && certified.equalsIgnoreCase("*" + name.substring(dot)));
  }
}
