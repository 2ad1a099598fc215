package io.ringcall.tcp.internal;

import java.net.Socket;
import java.security.GeneralSecurityException;
import java.security.InvalidKeyException;
import java.security.Principal;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.Signature;
import java.security.SignatureException;
import java.security.cert.X509Certificate;
import java.security.interfaces.RSAKey;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.X509ExtendedKeyManager;
import org.jspecify.annotations.Nullable;

/**
 * One certificate chain and its key, shown whoever the peer says it trusts. The JDK's own managers
 * would show nothing instead, and an untrusted certificate would be reported as a missing one.
 */
final class FixedKeyManager extends X509ExtendedKeyManager {
  private static final String ALIAS = "ringcall";

  private final List<X509Certificate> chain;
  private final PrivateKey key;

  FixedKeyManager(TlsFile chainFile, TlsFile keyFile) throws GeneralSecurityException {
    List<X509Certificate> certificates = chainFile.certificates();
    key = keyFile.privateKey();
    List<X509Certificate> ofKey = new ArrayList<>();
    for (X509Certificate certificate : certificates) {
      if (belongTogether(key, certificate.getPublicKey())) {
        ofKey.add(certificate);
      }
    }
    // A renewal may keep the key, and leave the old certificate in the file.
    X509Certificate own =
        ofKey.stream()
            .max(Comparator.comparing(X509Certificate::getNotAfter))
            .orElseThrow(
                () -> keyFile.fault("does not hold the key of any certificate in " + chainFile));
    chain =
        chainFrom(
            own, certificates.stream().filter(other -> !ofKey.contains(other)).distinct().toList());
  }

  X509Certificate certificate() {
    return chain.get(0);
  }

  @Override
  public X509Certificate[] getCertificateChain(String alias) {
    return chain.toArray(X509Certificate[]::new);
  }

  @Override
  public PrivateKey getPrivateKey(String alias) {
    return key;
  }

  @Override
  public @Nullable String chooseEngineClientAlias(
      String[] keyTypes, Principal[] issuers, SSLEngine engine) {
    return aliasFor(keyTypes);
  }

  @Override
  public @Nullable String chooseEngineServerAlias(
      String keyType, Principal[] issuers, SSLEngine engine) {
    return aliasFor(keyType);
  }

  @Override
  public @Nullable String chooseClientAlias(String[] keyTypes, Principal[] issuers, Socket socket) {
    return aliasFor(keyTypes);
  }

  @Override
  public @Nullable String chooseServerAlias(String keyType, Principal[] issuers, Socket socket) {
    return aliasFor(keyType);
  }

  @Override
  public String @Nullable [] getClientAliases(String keyType, Principal[] issuers) {
    return getServerAliases(keyType, issuers);
  }

  @Override
  public String @Nullable [] getServerAliases(String keyType, Principal[] issuers) {
    return aliasFor(keyType) == null ? null : new String[] {ALIAS};
  }

  private @Nullable String aliasFor(String... keyTypes) {
    return Arrays.asList(keyTypes).contains(certificate().getPublicKey().getAlgorithm())
        ? ALIAS
        : null;
  }

  /** Each certificate is followed by its issuer. The rest come last, in case a peer needs them. */
  private static List<X509Certificate> chainFrom(
      X509Certificate own, List<X509Certificate> others) {
    List<X509Certificate> chain = new ArrayList<>(List.of(own));
    List<X509Certificate> rest = new ArrayList<>(others);
    while (!rest.isEmpty()) {
      Principal issuer = chain.get(chain.size() - 1).getIssuerX500Principal();
      X509Certificate next =
          rest.stream()
              .filter(other -> other.getSubjectX500Principal().equals(issuer))
              .findFirst()
              .orElse(rest.get(0));
      rest.remove(next);
      chain.add(next);
    }
    return chain;
  }

  private static boolean belongTogether(PrivateKey key, PublicKey certified)
      throws GeneralSecurityException {
    if (key instanceof RSAKey rsa) {
      return certified instanceof RSAKey other && rsa.getModulus().equals(other.getModulus());
    }
    Signature signature =
        Signature.getInstance(key.getAlgorithm().equals("EC") ? "SHA256withECDSA" : "EdDSA");
    byte[] message = {1};
    signature.initSign(key);
    signature.update(message);
    byte[] signed = signature.sign();
    try {
      signature.initVerify(certified);
      signature.update(message);
      return signature.verify(signed);
    } catch (InvalidKeyException | SignatureException ofAnotherKind) {
      return false;
    }
  }
}
