package io.ringcall.internal.shm;

import io.ringcall.internal.Log;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * Processes of one user in one process namespace of Linux. They can open each other's files through
 * {@code /proc}, even those that have no name. A server's proof of that is a symbolic link to its
 * own descriptor of its lock file. Every method blocks.
 */
final class Neighbours {
  static final long OWN_PROCESS = ProcessHandle.current().pid();

  private Neighbours() {}

  /** Only for the holder of the name's lock. */
  static void introduce(ServiceFiles server) {
    try {
      Files.deleteIfExists(server.process());
      Path descriptor = findDescriptor(OWN_PROCESS, server.lock());
      if (descriptor != null) {
        Files.createSymbolicLink(server.process(), descriptor);
      }
    } catch (IOException e) {
      Log.debug("could not make " + server.process() + ": " + e);
    }
  }

  /** Whether the server is this process or its neighbour. */
  static boolean includes(ServiceFiles server) {
    try {
      return ServiceFolder.isOurs(server.process())
          && Files.isSameFile(server.process(), server.lock());
    } catch (IOException outOfReach) {
      return false;
    }
  }

  /** Whether the folder is this user's, on Linux, and not a volume that containers may share. */
  static boolean haveToThemselves(Path folder) throws IOException {
    return Files.isDirectory(descriptorsOf(OWN_PROCESS))
        && ServiceFolder.isOurs(folder)
        && deviceOf(folder).equals(deviceOf(folder.resolve("..")));
  }

  /** A path to the file that a neighbour has open under this name, or null. */
  static @Nullable Path findDescriptor(long process, Path file) {
    Path descriptors = descriptorsOf(process);
    String[] numbers = descriptors.toFile().list();
    // Only the last part of the name counts, as a folder may be mounted elsewhere there.
    String name = "/" + file.getFileName();
    try {
      if (numbers == null || !ServiceFolder.isOurs(descriptors)) {
        return null;
      }
    } catch (IOException exited) {
      return null;
    }
    // A new file most often has the highest number.
    for (int i = numbers.length - 1; i >= 0; i--) {
      Path descriptor = descriptors.resolve(numbers[i]);
      String target = targetOf(descriptor);
      if (target.endsWith(name) || target.endsWith(name + " (deleted)")) {
        return descriptor;
      }
    }
    return null;
  }

  private static Path descriptorsOf(long process) {
    return Path.of("/proc", Long.toString(process), "fd");
  }

  private static Object deviceOf(Path path) throws IOException {
    return Files.getAttribute(path, "unix:dev");
  }

  private static String targetOf(Path descriptor) {
    try {
      return Files.readSymbolicLink(descriptor).toString();
    } catch (IOException closed) {
      return "";
    }
  }
}
