package io.ringcall.internal.link;

import io.ringcall.internal.config.Scheme;
import io.ringcall.internal.shm.LocalTransport;
import io.ringcall.internal.shm.ShmTransport;
import io.ringcall.internal.udp.UdpTransport;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;

/** Finds the transport for a scheme. */
public final class Transports {
  private static final Map<String, Transport> BY_SCHEME = new ConcurrentHashMap<>();

  static {
    // Not through the service loader, so that an uber-jar has them however it was merged.
    register(new LocalTransport());
    register(new ShmTransport());
    register(new UdpTransport());
    ServiceLoader.load(Transport.class, Transport.class.getClassLoader())
        .forEach(Transports::register);
  }

  private Transports() {}

  /** Adds a transport that lives in this JVM alone, such as a test's. The first one stays. */
  public static void register(Transport transport) {
    transport.schemes().forEach(scheme -> BY_SCHEME.putIfAbsent(scheme, transport));
  }

  /**
   * Finds a scheme's transport.
   *
   * @throws IllegalArgumentException naming the artifact that has it
   */
  public static Transport of(Scheme scheme) {
    Transport transport = BY_SCHEME.get(scheme.toString());
    if (transport == null) {
      throw new IllegalArgumentException(
          "no transport for %s:// was found, only for %s; add io.ringcall:%s, and in an uber-jar merge the files under META-INF/services"
              .formatted(scheme, new TreeSet<>(BY_SCHEME.keySet()), scheme.artifact()));
    }
    return transport;
  }
}
