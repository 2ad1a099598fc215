package io.ringcall.internal.shm;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.OptionalLong;
import java.util.stream.Stream;

/**
 * The room for sealed files. No folder limits them, and Linux answers a shortage by killing a
 * process, not with an error. Blocks.
 */
final class FreeMemory {
  private FreeMemory() {}

  static long bytes() {
    return bytes(Path.of("/"));
  }

  /** The least that the machine and this container can give, if they drop their caches. */
  static long bytes(Path root) {
    long machine =
        number(root.resolve("proc/meminfo"), "MemAvailable:").stream()
            .map(kibibytes -> kibibytes << 10)
            .findFirst()
            .orElse(Long.MAX_VALUE);
    Path groups = root.resolve("sys/fs/cgroup");
    long version1 =
        roomIn(groups.resolve("memory"), "memory.limit_in_bytes", "total_rss ", "total_shmem ");
    long version2 = roomIn(groups, "memory.max", "anon ", "shmem ");
    return Math.max(0, Math.min(machine, Math.min(version1, version2)));
  }

  private static long roomIn(Path group, String limit, String unshared, String shared) {
    Path usage = group.resolve("memory.stat");
    return number(group.resolve(limit), "").orElse(Long.MAX_VALUE)
        - number(usage, unshared).orElse(0)
        - number(usage, shared).orElse(0);
  }

  private static OptionalLong number(Path file, String label) {
    try (Stream<String> lines = Files.lines(file)) {
      return lines
          .filter(line -> line.startsWith(label))
          .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")))
          .findFirst();
    } catch (IOException | UncheckedIOException | NumberFormatException absentOrUnlimited) {
      return OptionalLong.empty();
    }
  }
}
