package io.ringcall.tcp.internal;

import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.PrivateKey;
import java.security.spec.InvalidKeySpecException;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.List;

/** Reads unencrypted keys. The JDK takes only PKCS#8, so the older forms are wrapped in that. */
final class PrivateKeys {
  private static final List<String> ALGORITHMS = List.of("RSA", "EC", "EdDSA", "RSASSA-PSS");
  private static final Der RSA = Der.objectId("2a864886f70d010101");
  private static final Der EC = Der.objectId("2a8648ce3d0201");
  private static final Der NULL = new Der(0x05, new byte[0]);
  private static final Der VERSION_0 = new Der(Der.INTEGER, new byte[1]);

  private PrivateKeys() {}

  /** Takes PKCS#8, PKCS#1 or SEC1, and tells them apart by what follows the version. */
  static PrivateKey parse(byte[] bytes) throws InvalidKeySpecException {
    Der key = Der.parse(bytes);
    Der pkcs8 =
        switch (key.member(1).tag()) {
          case Der.INTEGER -> wrap(key, Der.sequence(RSA, NULL));
          case Der.OCTET_STRING -> wrap(key, Der.sequence(EC, curveOf(key)));
          default -> key;
        };
    var unknown = new InvalidKeySpecException("it is none of " + String.join(", ", ALGORITHMS));
    for (String algorithm : ALGORITHMS) {
      try {
        return KeyFactory.getInstance(algorithm)
            .generatePrivate(new PKCS8EncodedKeySpec(pkcs8.encoded()));
      } catch (GeneralSecurityException e) {
        unknown.addSuppressed(e);
      }
    }
    throw unknown;
  }

  private static Der wrap(Der key, Der algorithm) {
    return Der.sequence(VERSION_0, algorithm, new Der(Der.OCTET_STRING, key.encoded()));
  }

  private static Der curveOf(Der sec1) throws InvalidKeySpecException {
    Der parameters = sec1.member(2);
    if (parameters.tag() != Der.FIRST_OPTIONAL || parameters.member(0).tag() != Der.OBJECT_ID) {
      throw new InvalidKeySpecException("it does not name its curve");
    }
    return parameters.member(0);
  }
}
