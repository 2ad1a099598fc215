package io.ringcall.system.faults;

import io.ringcall.tcp.internal.Certificates;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A temporary folder with all that a run keeps there: shared-memory files, certificates and the
 * logs of child JVMs. Closing it kills the children.
 */
public final class Site implements AutoCloseable {
  private static final AtomicInteger NAMES = new AtomicInteger();
  private static final int CHILD_HEAP_MIB = 64;

  private final Path folder;
  private final List<Child> children = new CopyOnWriteArrayList<>();
  private String identity;
  private String trust;

  public Site() {
    try {
      // Under /tmp, because a socket's path must be short.
      folder = Files.createTempDirectory(Path.of("/tmp"), "faults");
      Files.createDirectory(shmFolder());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** An address at which nobody listens yet, with no options. */
  public static String freeAddress(Carrier carrier) {
    return switch (carrier) {
      case TCP, PLAIN_TCP -> "tcp://127.0.0.1:0";
      case TLS -> "tls://127.0.0.1:0";
      case UDP -> "udp://127.0.0.1:0";
      case ROCE -> "roce://127.0.0.1:0";
      case IWARP -> "rdma://127.0.0.1:0";
      case SHM -> "shm://service-" + NAMES.incrementAndGet();
      case LOCAL -> "local://service-" + NAMES.incrementAndGet();
    };
  }

  /** The address with what a server on this carrier needs. Later options override earlier ones. */
  public String forServer(Carrier carrier, String address, String... options) {
    String needed =
        switch (carrier) {
          case TLS -> tlsOption(true);
          case ROCE -> "ib-device=rxe1";
          case IWARP -> "ib-device=siw1";
          default -> shared(carrier);
        };
    return join(address, needed, options);
  }

  /** The address with what a caller on this carrier needs. Later options override earlier ones. */
  public String forCaller(Carrier carrier, String address, String... options) {
    String needed =
        switch (carrier) {
          case TLS -> tlsOption(false);
          case PLAIN_TCP -> "dialect=plain";
          case ROCE -> "ib-device=rxe0";
          case IWARP -> "ib-device=siw0";
          default -> shared(carrier);
        };
    return join(address, needed, options);
  }

  /** Starts a {@link Puppet} with a small heap. */
  public Child puppet() {
    return start(Puppet.class, "-Xmx" + CHILD_HEAP_MIB + "m");
  }

  /** Starts a JVM that runs this class. */
  public Child start(Class<?> main, String... jvmFlags) {
    return start(List.of(), main, jvmFlags);
  }

  /** Starts the JVM through another command, such as one that gives it a container. */
  Child start(List<String> launcher, Class<?> main, String... jvmFlags) {
    Child child = new Child(launcher, main, folder, "child-" + NAMES.incrementAndGet(), jvmFlags);
    children.removeIf(earlier -> !earlier.isAlive());
    children.add(child);
    return child;
  }

  Path shmFolder() {
    return folder.resolve("shm");
  }

  List<Path> shmFiles(String suffix) {
    try (Stream<Path> files = Files.list(shmFolder())) {
      return files.filter(file -> file.toString().endsWith(suffix)).toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public synchronized void close() {
    children.forEach(Child::kill);
    if (Files.exists(folder)) {
      try (Stream<Path> paths = Files.walk(folder)) {
        paths.sorted(Comparator.reverseOrder()).map(Path::toFile).forEach(File::delete);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  private String shared(Carrier carrier) {
    return carrier == Carrier.SHM ? "dir=" + shmFolder() : "";
  }

  private synchronized String tlsOption(boolean forServer) {
    if (identity == null) {
      try {
        Certificates authority = new Certificates(folder);
        identity = authority.issue("service").options();
        trust = "tls-trust=" + authority.trust();
      } catch (Exception e) {
        throw new IllegalStateException("cannot make certificates", e);
      }
    }
    return forServer ? identity : trust;
  }

  private static String join(String address, String needed, String... options) {
    Map<String, String> byName = new LinkedHashMap<>();
    Pattern.compile("&")
        .splitAsStream(needed + "&" + String.join("&", options))
        .filter(option -> !option.isEmpty())
        .forEach(option -> byName.put(option.substring(0, option.indexOf('=')), option));
    return byName.isEmpty() ? address : address + "?" + String.join("&", byName.values());
  }
}
