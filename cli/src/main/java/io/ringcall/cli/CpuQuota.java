package io.ringcall.cli;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The share of CPU that control groups, v1 or v2, leave to this process. */
final class CpuQuota {
  private CpuQuota() {}

  /**
   * The tightest quota of its group and those above it, in cores; empty if there is none.
   *
   * @param root the root of the file system
   */
  static Optional<Double> cores(Path root) {
    List<Double> quotas = new ArrayList<>();
    Path mounts = root.resolve("sys/fs/cgroup");
    for (String line : read(root.resolve("proc/self/cgroup")).lines().toList()) {
      String[] fields = line.split(":", 3);
      if (fields.length < 3) {
        continue;
      }
      if (fields[1].isEmpty()) {
        upFrom(mounts, fields[2])
            .forEach(group -> ratio(read(group.resolve("cpu.max"))).ifPresent(quotas::add));
      } else if (Arrays.asList(fields[1].split(",", -1)).contains("cpu")) {
        Stream.of(fields[1], "cpu")
            .flatMap(mount -> upFrom(mounts.resolve(mount), fields[2]))
            .map(
                group ->
                    read(group.resolve("cpu.cfs_quota_us"))
                        + " "
                        + read(group.resolve("cpu.cfs_period_us")))
            .forEach(text -> ratio(text).ifPresent(quotas::add));
      }
    }
    return quotas.stream().min(Comparator.naturalOrder());
  }

  /** A container may see its own group at the mount itself, whatever the path says. */
  private static Stream<Path> upFrom(Path mount, String group) {
    Path own = Path.of(mount.toString(), group).normalize();
    return Stream.iterate(
        own.startsWith(mount) ? own : mount,
        path -> path.startsWith(mount),
        path -> path.resolve("..").normalize());
  }

  /** Reads "QUOTA PERIOD", in which no quota is "max" or -1. */
  private static Optional<Double> ratio(String text) {
    String[] parts = text.split(" ", -1);
    return text.matches("\\d+ [1-9]\\d*")
        ? Optional.of(Double.parseDouble(parts[0]) / Double.parseDouble(parts[1]))
        : Optional.empty();
  }

  private static String read(Path file) {
    try {
      return Files.readString(file).strip();
    } catch (IOException absent) {
      return "";
    }
  }
}
