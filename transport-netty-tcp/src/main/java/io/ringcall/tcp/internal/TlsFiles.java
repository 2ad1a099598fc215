package io.ringcall.tcp.internal;

import io.ringcall.internal.Log;
import io.ringcall.internal.config.Option;
import io.ringcall.internal.config.Settings;
import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.X509Certificate;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;

/**
 * One end's TLS files, and the context made from them. Each new connection has them read again, off
 * the loop, and compared by content: that sees any way of replacing a file, and needs no watcher
 * that someone must stop. Thread-safe.
 */
final class TlsFiles {
  /** A context, and the certificate that it shows, if any. */
  record Credentials(SSLContext context, @Nullable X509Certificate certificate) {}

  private static final int MAX_CACHED_SESSIONS = 1024;

  private final Map<Option<Path>, Path> paths = new LinkedHashMap<>();

  private final @Nullable String password;
  private final @Nullable String trustPassword;

  private Credentials keys;
  private Map<Option<Path>, TlsFile> inUse;
  private @Nullable String lastProblem;

  /** Reads the files on this thread. Keeps no reference to the settings. */
  TlsFiles(Settings settings) {
    for (Option<Path> option : List.of(TlsOptions.CERT, TlsOptions.KEY, TlsOptions.TRUST)) {
      settings.find(option).ifPresent(path -> paths.put(option, path));
    }
    password = settings.find(TlsOptions.PASSWORD).orElse(null);
    trustPassword = settings.find(TlsOptions.TRUST_PASSWORD).orElse(password);
    boolean hasCertificate = paths.containsKey(TlsOptions.CERT);
    if (!hasCertificate && paths.containsKey(TlsOptions.KEY)) {
      throw new IllegalArgumentException(
          "option tls-key is set, and tls-cert is missing; both may name one file");
    }
    if (settings.isServer() && !hasCertificate) {
      throw new IllegalArgumentException(
          "a TLS server's certificate is missing; set options tls-cert and tls-key, or sslContext");
    }
    inUse = read();
    keys = parse(inUse);
  }

  /** Takes up any change first. */
  synchronized Credentials currentKeys() {
    try {
      Map<Option<Path>, TlsFile> files = read();
      if (!files.equals(inUse)) {
        keys = parse(files);
        inUse = files;
        Log.info("TLS files have changed, and new connections use them: " + paths);
      }
      lastProblem = null;
    } catch (IllegalArgumentException e) {
      if (!Log.describe(e).equals(lastProblem)) {
        lastProblem = Log.describe(e);
        Log.warn(lastProblem + "; the TLS files that were read before stay in use");
      }
    }
    return keys;
  }

  private Map<Option<Path>, TlsFile> read() {
    Map<Option<Path>, TlsFile> files = new LinkedHashMap<>();
    paths.forEach(
        (option, path) ->
            files.put(
                option,
                TlsFile.read(option, path, option == TlsOptions.TRUST ? trustPassword : password)));
    return files;
  }

  private static Credentials parse(Map<Option<Path>, TlsFile> files) {
    TlsFile chain = files.get(TlsOptions.CERT);
    TlsFile key = files.getOrDefault(TlsOptions.KEY, chain);
    try {
      FixedKeyManager identity =
          chain == null || key == null ? null : new FixedKeyManager(chain, key);
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(
          identity == null ? new KeyManager[0] : new KeyManager[] {identity},
          trust(files.get(TlsOptions.TRUST)),
          null);
      context.getServerSessionContext().setSessionCacheSize(MAX_CACHED_SESSIONS);
      return new Credentials(context, identity == null ? null : identity.certificate());
    } catch (GeneralSecurityException | IOException e) {
      throw new IllegalArgumentException(
          "cannot set up TLS from " + files.values() + ": " + Log.describe(e), e);
    }
  }

  // No store stands for the JDK's own authorities.
  private static TrustManager[] trust(@Nullable TlsFile authorities)
      throws GeneralSecurityException, IOException {
    KeyStore store = null;
    if (authorities != null) {
      store = KeyStore.getInstance(KeyStore.getDefaultType());
      store.load(null, null);
      for (X509Certificate authority : authorities.certificates()) {
        store.setCertificateEntry("authority-" + store.size(), authority);
      }
    }
    TrustManagerFactory factory =
        TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
    factory.init(store);
    return factory.getTrustManagers();
  }
}
