package io.ringcall.internal.shm;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * Processes of one user in one process namespace of Linux. They can open each other's files through
 * {@code /proc}, even those that are in no folder. They can also kill each other, so they need no
 * protection from each other. Every method blocks.
 */
final class Neighbours {
  private Neighbours() {}

  /** A path to the file that a neighbour has open, and that once had this name, or null. */
  static @Nullable Path findDescriptor(long process, String name) {
    Path descriptors = Path.of("/proc", Long.toString(process), "fd");
    String[] numbers = descriptors.toFile().list();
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
      if (isOpenAs(descriptor, name)) {
        return descriptor;
      }
    }
    return null;
  }

  /** A neighbour may close a descriptor, and use its number for another file, at any time. */
  static boolean isOpenAs(Path descriptor, String name) {
    return targetOf(descriptor).endsWith(name + " (deleted)");
  }

  static boolean isSealed(Path descriptor) {
    return targetOf(descriptor).startsWith("/memfd:");
  }

  private static String targetOf(Path descriptor) {
    try {
      return Files.readSymbolicLink(descriptor).toString();
    } catch (IOException closed) {
      return "";
    }
  }
}
