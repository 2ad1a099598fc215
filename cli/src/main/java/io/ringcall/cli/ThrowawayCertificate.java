package io.ringcall.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;

/** TLS for the demo. The JDK has no API that signs a certificate, so its keytool does. */
final class ThrowawayCertificate {
  private static final String OPTIONS =
      "-J-XX:TieredStopAtLevel=1 -genkeypair -keyalg EC -validity 1 -dname CN=demo -ext san=ip:127.0.0.1 -storetype PKCS12";

  /** The store is in a private folder, and only for a moment. */
  private static final String PASSWORD = "throwaway";

  private ThrowawayCertificate() {}

  /** A context that shows a new certificate for 127.0.0.1, and trusts no other. */
  static SSLContext context() throws IOException, GeneralSecurityException {
    Path folder = Files.createTempDirectory("ringcall-demo");
    Path file = folder.resolve("keys.p12");
    try {
      generate(file);
      KeyStore store = KeyStore.getInstance(file.toFile(), PASSWORD.toCharArray());
      KeyManagerFactory keys =
          KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
      keys.init(store, PASSWORD.toCharArray());
      TrustManagerFactory trust =
          TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
      trust.init(store);
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(keys.getKeyManagers(), trust.getTrustManagers(), null);
      return context;
    } finally {
      Files.deleteIfExists(file);
      Files.delete(folder);
    }
  }

  private static void generate(Path file) throws IOException {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "keytool").toString());
    command.addAll(Arrays.asList(OPTIONS.split(" ", -1)));
    command.addAll(List.of("-storepass", PASSWORD, "-keystore", file.toString()));
    Process keytool = new ProcessBuilder(command).redirectErrorStream(true).start();
    keytool.getOutputStream().close();
    String output = new String(keytool.getInputStream().readAllBytes(), UTF_8);
    if (keytool.onExit().join().exitValue() != 0) {
      throw new IOException(output);
    }
  }
}
