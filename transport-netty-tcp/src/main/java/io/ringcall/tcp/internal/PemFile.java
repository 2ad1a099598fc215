package io.ringcall.tcp.internal;

import io.ringcall.internal.Log;
import io.ringcall.internal.config.Option;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.PrivateKey;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What a PEM file held when it was read. Text round the blocks is ignored. Every failure is an
 * {@link IllegalArgumentException} that names the option and the path.
 */
record PemFile(Option<Path> option, Path path, String text) {
  private static final int MAX_BYTES = 4 << 20;
  private static final Pattern BEGIN = Pattern.compile("-----BEGIN ([A-Z0-9 ]{1,40})-----");
  private static final List<String> KEY_ALGORITHMS = List.of("RSA", "EC", "EdDSA", "RSASSA-PSS");

  private record Section(String label, String base64) {}

  static PemFile read(Option<Path> option, Path path) {
    PemFile unread = new PemFile(option, path, "");
    try (InputStream in = Files.newInputStream(path)) {
      byte[] bytes = in.readNBytes(MAX_BYTES + 1);
      if (bytes.length > MAX_BYTES) {
        throw unread.fault("is longer than " + MAX_BYTES + " bytes");
      }
      return new PemFile(option, path, new String(bytes, StandardCharsets.ISO_8859_1));
    } catch (NoSuchFileException e) {
      throw unread.fault("does not exist");
    } catch (AccessDeniedException e) {
      throw unread.fault("cannot be read: permission denied");
    } catch (IOException e) {
      throw unread.fault("cannot be read: " + Log.describe(e));
    }
  }

  /** One or more, in the file's order. */
  List<X509Certificate> certificates() {
    List<X509Certificate> certificates = new ArrayList<>();
    for (Section section : sections()) {
      if (section.label.equals("CERTIFICATE")) {
        try {
          InputStream der = new ByteArrayInputStream(decode(section));
          certificates.add(
              (X509Certificate) CertificateFactory.getInstance("X.509").generateCertificate(der));
        } catch (CertificateException e) {
          throw fault("has a damaged certificate: " + Log.describe(e));
        }
      }
    }
    if (certificates.isEmpty()) {
      throw fault(
          "has no BEGIN CERTIFICATE block; if it is DER, convert it: openssl x509 -inform der -in %s -out cert.pem"
              .formatted(path));
    }
    return certificates;
  }

  PrivateKey privateKey() {
    Section section =
        sections().stream()
            .filter(candidate -> candidate.label.endsWith("PRIVATE KEY"))
            .findFirst()
            .orElseThrow(() -> notPkcs8("has no BEGIN PRIVATE KEY block"));
    if (!section.label.equals("PRIVATE KEY")) {
      throw notPkcs8("has a BEGIN " + section.label + " block");
    }
    PKCS8EncodedKeySpec encoded = new PKCS8EncodedKeySpec(decode(section));
    IllegalArgumentException unknown =
        fault("has a key that is damaged, or none of " + String.join(", ", KEY_ALGORITHMS));
    for (String algorithm : KEY_ALGORITHMS) {
      try {
        return KeyFactory.getInstance(algorithm).generatePrivate(encoded);
      } catch (GeneralSecurityException e) {
        unknown.addSuppressed(e);
      }
    }
    throw unknown;
  }

  IllegalArgumentException fault(String problem) {
    return new IllegalArgumentException(this + " " + problem);
  }

  /** Never the text, which may be a key. */
  @Override
  public String toString() {
    return "option " + option + "'s file " + path;
  }

  private IllegalArgumentException notPkcs8(String problem) {
    return fault(
        "%s, and an unencrypted PKCS#8 key is needed; convert it: openssl pkcs8 -topk8 -nocrypt -in %s -out pkcs8.pem"
            .formatted(problem, path));
  }

  private List<Section> sections() {
    List<Section> sections = new ArrayList<>();
    Matcher begin = BEGIN.matcher(text);
    for (int from = 0; begin.find(from); ) {
      String label = begin.group(1);
      from = text.indexOf("-----END " + label + "-----", begin.end());
      if (from < 0) {
        throw fault("is cut short: its " + label + " block has no END line");
      }
      sections.add(new Section(label, text.substring(begin.end(), from)));
    }
    return sections;
  }

  private byte[] decode(Section section) {
    try {
      return Base64.getDecoder().decode(section.base64.replaceAll("\\s", ""));
    } catch (IllegalArgumentException e) {
      throw fault("has a " + section.label + " block that is not Base64");
    }
  }
}
