package io.ringcall.tcp.internal;

import io.ringcall.ClientAuth;
import io.ringcall.internal.config.Address;
import io.ringcall.internal.config.Option;
import io.ringcall.internal.config.Settings;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.WeakHashMap;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLParameters;
import org.jspecify.annotations.Nullable;

/** The TLS options of one device or server, from which each connection gets its engine. */
final class Tls {
  private static final Set<String> OLD_PROTOCOLS =
      Set.of("SSLv2Hello", "SSLv3", "TLSv1", "TLSv1.1");

  // Keyed weakly by Settings: a transport gets no other handle on an end, and is not told when it
  // closes.
  private static final Map<Settings, TlsFiles> FILES =
      Collections.synchronizedMap(new WeakHashMap<>());

  private final Settings settings;
  private final @Nullable TlsFiles files;

  private Tls(Settings settings, @Nullable TlsFiles files) {
    this.settings = settings;
    this.files = files;
  }

  /**
   * Null if the settings do not use TLS. The first call for some settings reads their files.
   *
   * @throws IllegalArgumentException if the options contradict each other, or a file is no use
   */
  static @Nullable Tls of(Settings settings) {
    if (!settings.usesTls()) {
      return null;
    }
    if (settings.sslContext().isPresent()) {
      for (Option<?> file : List.of(TlsOptions.CERT, TlsOptions.KEY, TlsOptions.TRUST)) {
        if (settings.find(file).isPresent()) {
          throw new IllegalArgumentException(
              "option "
                  + file
                  + " and sslContext are both set; a context takes the place of all files");
        }
      }
      return new Tls(settings, null);
    }
    if (settings.isServer()
        && settings.get(TlsOptions.CLIENT_AUTH) != ClientAuth.NONE
        && settings.find(TlsOptions.TRUST).isEmpty()) {
      throw new IllegalArgumentException(
          "option tls-client-auth needs tls-trust, or a certificate from any public authority would get in");
    }
    TlsFiles files = FILES.get(settings);
    if (files == null) {
      files = new TlsFiles(settings);
      FILES.put(settings, files);
    }
    return new Tls(settings, files);
  }

  /**
   * Takes up any rotated files, and begins a caller's handshake. Not for a loop.
   *
   * @param address for a caller, the service's
   */
  TlsSession newSession(Address address) throws SSLException {
    TlsFiles.Credentials keys = files == null ? null : files.currentKeys();
    SSLContext context =
        keys != null
            ? keys.context()
            : Objects.requireNonNull(
                settings.sslContext().orElseThrow().get(), "the sslContext supplier gave null");
    String name = settings.find(TlsOptions.NAME).orElse(address.host());
    SSLEngine engine =
        settings.isServer()
            ? context.createSSLEngine()
            : context.createSSLEngine(name, address.port());
    engine.setUseClientMode(!settings.isServer());
    boolean verifyName = !settings.isServer() && settings.get(TlsOptions.VERIFY_NAME);
    boolean byJdk = verifyName && ServiceNames.suitsJdk(name);
    engine.setSSLParameters(configure(engine.getSSLParameters(), byJdk));
    if (!settings.isServer()) {
      engine.beginHandshake();
    }
    return new TlsSession(
        engine, name, verifyName && !byJdk, keys == null ? null : keys.certificate());
  }

  private SSLParameters configure(SSLParameters parameters, boolean verifyName) {
    parameters.setProtocols(
        Arrays.stream(parameters.getProtocols())
            .filter(protocol -> !OLD_PROTOCOLS.contains(protocol))
            .toArray(String[]::new));
    if (!settings.isServer()) {
      parameters.setEndpointIdentificationAlgorithm(verifyName ? "HTTPS" : "");
    } else if (settings.get(TlsOptions.CLIENT_AUTH) == ClientAuth.REQUIRED) {
      parameters.setNeedClientAuth(true);
    } else if (settings.get(TlsOptions.CLIENT_AUTH) == ClientAuth.OPTIONAL) {
      parameters.setWantClientAuth(true);
    }
    return parameters;
  }
}
