package io.ringcall.tcp.internal;

import io.ringcall.ClientAuth;
import io.ringcall.internal.config.Address;
import io.ringcall.internal.config.Option;
import io.ringcall.internal.config.Settings;
import io.ringcall.internal.loop.EventLoop;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.WeakHashMap;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLParameters;
import org.jspecify.annotations.Nullable;

/** The TLS options of one device or server, from which each connection gets its engine. */
final class Tls {
  private static final Set<String> OLD_PROTOCOLS =
      Set.of("SSLv2Hello", "SSLv3", "TLSv1", "TLSv1.1");

  // An end's settings are all that a transport is handed again, and it is not told when they end.
  private static final Map<Settings, PemFiles> FILES =
      Collections.synchronizedMap(new WeakHashMap<>());

  private final Settings settings;
  private final @Nullable PemFiles files;

  private Tls(Settings settings, @Nullable PemFiles files) {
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
                  + " and sslContext are both set; a context takes the place of all PEM files");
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
    PemFiles files = FILES.get(settings);
    if (files == null) {
      files = new PemFiles(settings);
      FILES.put(settings, files);
    }
    return new Tls(settings, files);
  }

  /** Runs a task on the loop, perhaps at once, when any rotated files have been read. */
  void whenCurrent(EventLoop loop, Runnable task) {
    if (files == null) {
      task.run();
    } else {
      files.refresh(() -> loop.post(task));
    }
  }

  /** For a caller, {@code address} is the service's. */
  TlsSession newSession(Address address) {
    PemFiles.Keys keys = files == null ? null : files.keys();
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
    engine.setSSLParameters(configure(engine.getSSLParameters()));
    return new TlsSession(engine, name, keys == null ? null : keys.certificate());
  }

  private SSLParameters configure(SSLParameters parameters) {
    parameters.setProtocols(
        Arrays.stream(parameters.getProtocols())
            .filter(protocol -> !OLD_PROTOCOLS.contains(protocol))
            .toArray(String[]::new));
    if (!settings.isServer()) {
      parameters.setEndpointIdentificationAlgorithm(
          settings.get(TlsOptions.VERIFY_NAME) ? "HTTPS" : "");
    } else if (settings.get(TlsOptions.CLIENT_AUTH) == ClientAuth.REQUIRED) {
      parameters.setNeedClientAuth(true);
    } else if (settings.get(TlsOptions.CLIENT_AUTH) == ClientAuth.OPTIONAL) {
      parameters.setWantClientAuth(true);
    }
    return parameters;
  }
}
