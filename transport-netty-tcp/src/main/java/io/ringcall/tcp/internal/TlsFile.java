package io.ringcall.tcp.internal;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.ringcall.internal.Log;
import io.ringcall.internal.config.Option;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.NoSuchAlgorithmException;
import java.security.PrivateKey;
import java.security.UnrecoverableKeyException;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What a file of certificates or keys held when it was read: PEM, DER, PKCS#12 or JKS, whatever its
 * name. Every failure is an {@link IllegalArgumentException} that names the option and the path.
 *
 * @param content one character for each byte, so that files compare by it
 */
record TlsFile(Option<Path> option, Path path, @Nullable String password, String content) {
  private static final int MAX_BYTES = 4 << 20;
  private static final List<String> CERTIFICATE_LABELS =
      List.of("CERTIFICATE", "X509 CERTIFICATE", "PKCS7");
  private static final Pattern TRADITIONAL_CIPHER =
      Pattern.compile("DEK-Info: *([\\w-]+),((?:\\p{XDigit}{2})+)");
  // JKS's magic number, or a sequence that opens with PKCS#12's version, 3.
  private static final Pattern KEY_STORE =
      Pattern.compile("(?s)\\xfe\\xed\\xfe\\xed|0.{1,5}\\x02\\x01\\x030");

  static TlsFile read(Option<Path> option, Path path, @Nullable String password) {
    TlsFile unread = new TlsFile(option, path, password, "");
    try (InputStream in = Files.newInputStream(path)) {
      byte[] bytes = in.readNBytes(MAX_BYTES + 1);
      if (bytes.length > MAX_BYTES) {
        throw unread.fault("is longer than " + MAX_BYTES + " bytes");
      }
      if (bytes.length == 0) {
        throw unread.fault("is empty");
      }
      return new TlsFile(option, path, password, new String(bytes, ISO_8859_1));
    } catch (NoSuchFileException e) {
      throw unread.fault("does not exist");
    } catch (AccessDeniedException e) {
      throw unread.fault("cannot be read: permission denied");
    } catch (IOException e) {
      throw unread.fault("cannot be read: " + Log.describe(e));
    }
  }

  /** One or more. */
  List<X509Certificate> certificates() {
    List<Certificate> found = new ArrayList<>();
    try {
      if (isKeyStore()) {
        addCertificatesOf(openKeyStore(), found);
      } else {
        CertificateFactory factory = CertificateFactory.getInstance("X.509");
        for (PemBlock block : blocks("CERTIFICATE")) {
          if (CERTIFICATE_LABELS.contains(block.label())) {
            found.addAll(factory.generateCertificates(new ByteArrayInputStream(block.decode())));
          }
        }
      }
    } catch (GeneralSecurityException | IOException e) {
      throw fault("has no usable certificate: " + Log.describe(e));
    }
    if (found.isEmpty()) {
      throw fault(
          isKeyStore()
              ? "has no certificate that Java can see; export it with its key, or with keytool -importcert"
              : "has no BEGIN CERTIFICATE block");
    }
    return found.stream().map(X509Certificate.class::cast).toList();
  }

  PrivateKey privateKey() {
    try {
      if (isKeyStore()) {
        return keyOf(openKeyStore());
      }
      for (PemBlock block : blocks("PRIVATE KEY")) {
        if (block.label().equals("OPENSSH PRIVATE KEY")) {
          throw fault("has an OpenSSH key; convert it: ssh-keygen -p -m PKCS8 -f " + path);
        } else if (block.label().endsWith("PRIVATE KEY")) {
          return keyOf(block);
        }
      }
    } catch (GeneralSecurityException | IOException e) {
      throw fault("has no usable private key: " + Log.describe(e) + adviceOnKey());
    }
    throw fault("has no BEGIN PRIVATE KEY block" + adviceOnKey());
  }

  IllegalArgumentException fault(String problem) {
    return new IllegalArgumentException(this + " " + problem);
  }

  /** Never the content or the password. */
  @Override
  public String toString() {
    return "option " + option + "'s file " + path;
  }

  private boolean isKeyStore() {
    return KEY_STORE.matcher(content).lookingAt();
  }

  /** A DER file counts as one block, with the label that its reader hopes for. */
  private List<PemBlock> blocks(String labelOfDer) throws IOException {
    // Without its zero bytes, PEM that Windows saved as UTF-16 is like any other.
    List<PemBlock> blocks = PemBlock.allIn(content.replace("\0", ""));
    return blocks.isEmpty() && content.charAt(0) == Der.SEQUENCE
        ? List.of(PemBlock.of(labelOfDer, content.getBytes(ISO_8859_1)))
        : blocks;
  }

  private PrivateKey keyOf(PemBlock block) throws GeneralSecurityException, IOException {
    byte[] key = block.decode();
    Matcher traditional = TRADITIONAL_CIPHER.matcher(block.body());
    boolean isTraditional = traditional.find();
    if (!isTraditional && !KeyCiphers.isEncryptedPkcs8(key)) {
      return PrivateKeys.parse(key);
    }
    if (password == null) {
      throw wrongPassword();
    }
    try {
      return PrivateKeys.parse(
          isTraditional
              ? KeyCiphers.decryptTraditional(
                  key,
                  traditional.group(1),
                  HexFormat.of().parseHex(traditional.group(2)),
                  password)
              : KeyCiphers.decryptPkcs8(key, password));
    } catch (NoSuchAlgorithmException e) {
      throw fault(
          "is encrypted in a way that Java lacks (%s); convert it: openssl pkcs8 -topk8 -v2 aes256 -in %s -out new.key"
              .formatted(Log.describe(e), path));
    } catch (GeneralSecurityException e) {
      throw wrongPassword();
    }
  }

  private KeyStore openKeyStore() throws GeneralSecurityException, IOException {
    // This type reads JKS too.
    KeyStore store = KeyStore.getInstance("PKCS12");
    // JKS encrypts only its keys, and with no password is read unverified.
    boolean unverified = password == null && content.charAt(0) != Der.SEQUENCE;
    try {
      store.load(
          new ByteArrayInputStream(content.getBytes(ISO_8859_1)), unverified ? null : secret());
    } catch (IOException e) {
      if (e.getCause() instanceof UnrecoverableKeyException) {
        throw wrongPassword();
      }
      throw e;
    }
    return store;
  }

  private PrivateKey keyOf(KeyStore store) throws GeneralSecurityException {
    List<String> aliases = new ArrayList<>();
    for (String alias : Collections.list(store.aliases())) {
      if (store.entryInstanceOf(alias, KeyStore.PrivateKeyEntry.class)) {
        aliases.add(alias);
      }
    }
    if (aliases.size() != 1) {
      throw fault("must hold one private key, and has " + (aliases.isEmpty() ? "none" : aliases));
    }
    try {
      return (PrivateKey) store.getKey(aliases.get(0), secret());
    } catch (UnrecoverableKeyException e) {
      throw wrongPassword();
    }
  }

  private static void addCertificatesOf(KeyStore store, List<Certificate> found)
      throws GeneralSecurityException {
    for (String alias : Collections.list(store.aliases())) {
      Certificate[] chain = store.getCertificateChain(alias);
      if (chain != null) {
        Collections.addAll(found, chain);
      } else if (store.isCertificateEntry(alias)) {
        found.add(store.getCertificate(alias));
      }
    }
  }

  private char[] secret() {
    return Objects.requireNonNullElse(password, "").toCharArray();
  }

  private IllegalArgumentException wrongPassword() {
    Option<String> setting =
        option == TlsOptions.TRUST ? TlsOptions.TRUST_PASSWORD : TlsOptions.PASSWORD;
    return fault(
        password == null
            ? "is encrypted, and option " + setting + " is missing"
            : "is encrypted, and the password does not open it; check option " + setting);
  }

  private String adviceOnKey() {
    return option == TlsOptions.CERT ? ", and option tls-key is missing" : "";
  }
}
