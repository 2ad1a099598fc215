package io.ringcall.tcp.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import javax.crypto.Cipher;
import javax.crypto.EncryptedPrivateKeyInfo;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.PBEKeySpec;
import javax.crypto.spec.SecretKeySpec;

/**
 * Decrypts private keys. A scheme that is not known here is a {@link NoSuchAlgorithmException}; any
 * other failure is most likely a wrong password.
 */
final class KeyCiphers {
  private static final String PBES2 = "2a864886f70d01050d";
  private static final String PBKDF2 = "2a864886f70d01050c";
  private static final int OPENSSL_SALT_BYTES = 8;
  private static final Map<String, String> HASHES_BY_ID =
      Map.of(
          "2a864886f70d0207", "SHA1",
          "2a864886f70d0208", "SHA224",
          "2a864886f70d0209", "SHA256",
          "2a864886f70d020a", "SHA384",
          "2a864886f70d020b", "SHA512");

  private enum Cbc {
    AES_128_CBC("608648016503040102", "AES", 16),
    AES_192_CBC("608648016503040116", "AES", 24),
    AES_256_CBC("60864801650304012a", "AES", 32),
    DES_EDE3_CBC("2a864886f70d0307", "DESede", 24);

    final String id;
    final String algorithm;
    final int keyBytes;

    Cbc(String id, String algorithm, int keyBytes) {
      this.id = id;
      this.algorithm = algorithm;
      this.keyBytes = keyBytes;
    }

    static Cbc find(Predicate<Cbc> wanted) throws NoSuchAlgorithmException {
      return Arrays.stream(values())
          .filter(wanted)
          .findFirst()
          .orElseThrow(
              () -> new NoSuchAlgorithmException("a cipher other than AES or 3DES in CBC"));
    }

    byte[] decrypt(byte[] key, byte[] iv, byte[] encrypted) throws GeneralSecurityException {
      Cipher cipher = Cipher.getInstance(algorithm + "/CBC/PKCS5Padding");
      cipher.init(
          Cipher.DECRYPT_MODE,
          new SecretKeySpec(key, 0, keyBytes, algorithm),
          new IvParameterSpec(iv));
      return cipher.doFinal(encrypted);
    }
  }

  private KeyCiphers() {}

  /** Whether the key opens with an algorithm, as encrypted PKCS#8 does, and not a version. */
  static boolean isEncryptedPkcs8(byte[] key) throws GeneralSecurityException {
    return Der.parse(key).member(0).tag() == Der.SEQUENCE;
  }

  static byte[] decryptPkcs8(byte[] key, String password)
      throws GeneralSecurityException, IOException {
    Der whole = Der.parse(key);
    Der scheme = whole.member(0);
    if (scheme.member(0).hex().equals(PBES2)) {
      return decryptPbes2(scheme.member(1), whole.member(1).content(), password);
    }
    EncryptedPrivateKeyInfo older = new EncryptedPrivateKeyInfo(key);
    return older
        .getKeySpec(
            SecretKeyFactory.getInstance(older.getAlgName())
                .generateSecret(new PBEKeySpec(password.toCharArray())))
        .getEncoded();
  }

  /** OpenSSL's own form, whose {@code DEK-Info} header gives the cipher's name and the IV. */
  static byte[] decryptTraditional(byte[] key, String cipherName, byte[] iv, String password)
      throws GeneralSecurityException {
    Cbc cipher = Cbc.find(known -> known.name().equalsIgnoreCase(cipherName.replace('-', '_')));
    MessageDigest md5 = MessageDigest.getInstance("MD5");
    ByteArrayOutputStream secret = new ByteArrayOutputStream();
    for (byte[] block = {}; secret.size() < cipher.keyBytes; secret.writeBytes(block)) {
      md5.update(block);
      md5.update(password.getBytes(UTF_8));
      block = md5.digest(Arrays.copyOf(iv, OPENSSL_SALT_BYTES));
    }
    return cipher.decrypt(secret.toByteArray(), iv, key);
  }

  // The JDK's PBES2 lacks 3DES, which `openssl req` uses unless it is told otherwise.
  private static byte[] decryptPbes2(Der parameters, byte[] encrypted, String password)
      throws GeneralSecurityException {
    Der derivation = parameters.member(0);
    Der encryption = parameters.member(1);
    String cipherId = encryption.member(0).hex();
    Cbc cipher = Cbc.find(known -> known.id.equals(cipherId));
    if (!derivation.member(0).hex().equals(PBKDF2)) {
      throw new NoSuchAlgorithmException("a key derivation other than PBKDF2");
    }
    Der pbkdf2 = derivation.member(1);
    PBEKeySpec spec =
        new PBEKeySpec(
            password.toCharArray(),
            pbkdf2.member(0).content(),
            pbkdf2.member(1).intValue(),
            cipher.keyBytes * Byte.SIZE);
    byte[] secret =
        SecretKeyFactory.getInstance("PBKDF2WithHmac" + hashOf(pbkdf2.members()))
            .generateSecret(spec)
            .getEncoded();
    return cipher.decrypt(secret, encryption.member(1).content(), encrypted);
  }

  private static String hashOf(List<Der> pbkdf2) throws GeneralSecurityException {
    Der last = pbkdf2.get(pbkdf2.size() - 1);
    String hash = last.tag() == Der.SEQUENCE ? HASHES_BY_ID.get(last.member(0).hex()) : "SHA1";
    if (hash == null) {
      throw new NoSuchAlgorithmException("a hash other than SHA-1 or SHA-2");
    }
    return hash;
  }
}
