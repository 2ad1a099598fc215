package io.ringcall.cli;

import io.netty.channel.epoll.Epoll;
import io.ringcall.internal.Log;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Optional;

/** What {@code doctor} says of all but RDMA. */
final class HostChecks {
  /** A ring each way, on defaults. */
  private static final long CONNECTION_BYTES = 2 << 20;

  private static final long AMPLE_BYTES = 128 << 20;

  /** One for a loop that spins, and one for the application and the collector. */
  private static final int CORES_TO_SPIN = 2;

  private static final String SHARED_MEMORY = "shared memory";
  private static final String MORE_ROOM =
      "free some space, or name another folder with option dir; Docker: --shm-size=256m";

  private HostChecks() {}

  /** Looks where {@code shm://} does when it is given no {@code dir}. */
  static Finding sharedMemory() {
    Path memory = Path.of("/dev/shm");
    Path folder =
        Files.isDirectory(memory) && Files.isWritable(memory)
            ? memory
            : Path.of(System.getProperty("java.io.tmpdir"));
    if (!Files.isWritable(folder)) {
      return new Finding(
          Finding.Verdict.FAIL,
          SHARED_MEMORY,
          "cannot write in /dev/shm or " + folder,
          "mount a tmpfs there, or name a folder with option dir");
    }
    return sharedMemory(folder, folder.toFile().getUsableSpace());
  }

  static Finding sharedMemory(Path folder, long freeBytes) {
    String text = folder + " has " + Finding.size(freeBytes) + " free";
    return freeBytes >= AMPLE_BYTES
        ? Finding.ok(SHARED_MEMORY, text)
        : new Finding(
            freeBytes < CONNECTION_BYTES ? Finding.Verdict.FAIL : Finding.Verdict.WARN,
            SHARED_MEMORY,
            text
                + ", and a connection takes up to "
                + Finding.size(CONNECTION_BYTES)
                + " on defaults",
            MORE_ROOM);
  }

  static Finding epoll() {
    if (Epoll.isAvailable()) {
      return Finding.ok("epoll", "available for tcp:// and tls://");
    }
    return System.getProperty("os.name").equals("Linux")
        ? new Finding(
            Finding.Verdict.WARN,
            "epoll",
            "not loaded, so TCP uses NIO: " + Log.describe(Epoll.unavailabilityCause()),
            "if the temporary folder is read-only or noexec, name another with -Dio.netty.native.workdir")
        : new Finding(Finding.Verdict.NOTE, "epoll", "only Linux has it; TCP uses NIO", "");
  }

  static Finding cpu(int processors, Optional<Double> quotaCores) {
    String text =
        processors
            + (processors == 1 ? " processor, " : " processors, ")
            + quotaCores
                .map(cores -> String.format(Locale.ROOT, "a quota of %.2f cores", cores))
                .orElse("no quota");
    if (quotaCores.isPresent() && quotaCores.get() < CORES_TO_SPIN) {
      return new Finding(
          Finding.Verdict.WARN,
          "CPU",
          text + ": a loop that spins takes a whole core, and a spent quota stops every thread",
          "set idle=sleep, or give each busy loop a core of quota and the application one more");
    }
    return processors < CORES_TO_SPIN
        ? new Finding(
            Finding.Verdict.WARN,
            "CPU",
            text + ": a loop that spins holds up its peer",
            "set idle=sleep")
        : Finding.ok("CPU", text);
  }

  /** Whether the kernel has an RDMA device, whether or not this process can open it. */
  static boolean hasRdmaDevice() {
    String[] devices = new File("/sys/class/infiniband").list();
    return devices != null && devices.length > 0;
  }
}
