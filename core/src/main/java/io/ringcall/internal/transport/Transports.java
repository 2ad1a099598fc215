package io.ringcall.internal.transport;

import io.ringcall.internal.config.Catalog;
import io.ringcall.internal.config.Location;
import io.ringcall.internal.config.Scheme;
import io.ringcall.internal.hook.OptionCheck;
import io.ringcall.internal.link.Transport;
import io.ringcall.internal.shm.LocalTransport;
import io.ringcall.internal.shm.ShmTransport;
import io.ringcall.internal.udp.UdpTransport;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** The registry of transports. Thread-safe. */
public final class Transports {
  private static final Map<String, Transport> BY_SCHEME = new ConcurrentHashMap<>();
  private static final List<Scheme> DECLARED = new ArrayList<>();
  private static volatile Catalog catalog = new Catalog(List.of());

  static {
    OptionCheck.install((name, value) -> catalog.option(name).check(value));
    // Not through the service loader, so that an uber-jar has them however it was merged.
    register(new LocalTransport());
    register(new ShmTransport());
    register(new UdpTransport());
    ServiceLoader.load(Transport.class, Transport.class.getClassLoader())
        .forEach(Transports::register);
  }

  private Transports() {}

  /** Adds a transport that has no service file. A scheme stays with its first transport. */
  public static synchronized void register(Transport transport) {
    for (Scheme scheme : transport.schemes()) {
      if (BY_SCHEME.putIfAbsent(scheme.name(), transport) == null) {
        DECLARED.add(scheme);
      }
    }
    catalog = new Catalog(Stream.concat(DECLARED.stream(), Artifact.placeholders()).toList());
  }

  /** What the transports declare, and placeholders for those of Ringcall's that are absent. */
  public static Catalog catalog() {
    return catalog;
  }

  /**
   * Parses an address. Its transport may be absent, which {@link #of} reports.
   *
   * @throws IllegalArgumentException naming what is wrong, and what would be right
   */
  public static Location locate(String address) {
    return Location.parse(address, catalog);
  }

  /**
   * Finds a scheme's transport.
   *
   * @throws IllegalArgumentException naming the artifact that has it
   */
  public static Transport of(Scheme scheme) {
    Transport transport = BY_SCHEME.get(scheme.name());
    if (transport == null) {
      throw new IllegalArgumentException(
          "no transport for %s:// was found, only for %s; add io.ringcall:%s, and in an uber-jar merge the files under META-INF/services"
              .formatted(scheme, new TreeSet<>(BY_SCHEME.keySet()), Artifact.of(scheme).id()));
    }
    return transport;
  }
}
