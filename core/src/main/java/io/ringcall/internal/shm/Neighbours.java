package io.ringcall.internal.shm;

import io.ringcall.internal.Log;
import java.io.IOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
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

  /** Whether the folder has servers, and each is this process or its neighbour. */
  static boolean areAllServersIn(Path folder) {
    try {
      List<ServiceFiles> servers = ServiceFiles.allIn(folder);
      for (ServiceFiles server : servers) {
        if (!ServiceFolder.isOurs(server.process())
            || !Files.isSameFile(server.process(), server.lock())) {
          return false;
        }
      }
      return !servers.isEmpty();
    } catch (IOException | DirectoryIteratorException outOfReach) {
      return false;
    }
  }

  /** A path to the file that a neighbour has open under this name, or null. */
  static @Nullable Path findDescriptor(long process, Path file) {
    Path descriptors = Path.of("/proc", Long.toString(process), "fd");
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

  private static String targetOf(Path descriptor) {
    try {
      return Files.readSymbolicLink(descriptor).toString();
    } catch (IOException closed) {
      return "";
    }
  }
}
