package io.ringcall.internal.shm;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import io.ringcall.internal.Log;
import io.ringcall.internal.config.Settings;
import java.io.IOException;
import java.net.ConnectException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;

/** Finds the folder of {@code shm://} services, and checks who controls it. It blocks. */
final class ServiceFolder {
  private static final int ROOT = 0;
  private static final int MAX_SYMLINKS = 40;
  private static final int WRITABLE_BY_GROUP = 0020;
  private static final int WRITABLE_BY_ALL = 0002;
  private static final int STICKY = 01000;
  private static final String PRIVATE = "rwx------";
  // Others can reach a file whose name they know, and then meet that file's own mode.
  private static final String PASSABLE = "rwx--x--x";

  private ServiceFolder() {}

  /** The folder, with no symbolic link in its path. A server's need not exist yet. */
  static Path find(Settings settings) throws IOException {
    if (!FileSystems.getDefault().supportedFileAttributeViews().contains("unix")) {
      throw new UnusableException("shm:// needs a Unix file system; use local:// or tcp://");
    }
    Path given = settings.find(ShmOptions.DIR).orElse(null);
    if (given != null) {
      return resolve(given.toAbsolutePath(), MAX_SYMLINKS);
    }
    Path folder = defaultIn(base());
    if (!settings.isServer()) {
      // A caller refuses a missing folder, as another user could make it before the caller
      // connects.
      if (!Files.exists(folder, NOFOLLOW_LINKS)) {
        throw new ConnectException(
            "no server of this user has made " + folder + "; start one, or set option dir");
      }
      checkPrivate(folder);
    }
    return folder;
  }

  /** The folder for a caller's buffers, which may be made before any server has started. */
  static Path findOrMake(Settings settings) throws IOException {
    Path folder = settings.find(ShmOptions.DIR).isPresent() ? find(settings) : defaultIn(base());
    if (!Files.exists(folder, NOFOLLOW_LINKS)) {
      prepare(folder, settings);
    }
    return find(settings);
  }

  /** Makes the folder that {@link #find} gave, if it is missing, and lets a group through. */
  static void prepare(Path folder, Settings settings) throws IOException {
    boolean forGroup = settings.find(ShmOptions.GROUP).isPresent();
    create(folder, forGroup ? PASSABLE : PRIVATE);
    if (settings.find(ShmOptions.DIR).isEmpty()) {
      checkPrivate(folder);
      if (forGroup) {
        Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString(PASSABLE));
      }
    } else if (!Files.isDirectory(folder, NOFOLLOW_LINKS)) {
      throw new UnusableException(folder + " is not a folder; change option dir");
    } else if ((mode(folder) & (WRITABLE_BY_ALL | STICKY)) == WRITABLE_BY_ALL) {
      Log.warn(
          "anyone who can reach %s may replace the shm:// services in it; make it sticky or less writable"
              .formatted(folder));
    }
  }

  /** This user's folder in a place where everyone may write. */
  static Path defaultIn(Path base) throws IOException {
    Path folder = resolve(base, MAX_SYMLINKS).resolve("ringcall-" + Integer.toUnsignedLong(user()));
    if (Files.exists(folder, NOFOLLOW_LINKS)) {
      checkPrivate(folder);
    }
    return folder;
  }

  static boolean isOurs(Path path) throws IOException {
    return owner(path) == user();
  }

  private static Path base() {
    Path memory = Path.of("/dev/shm");
    return Files.isDirectory(memory) && Files.isWritable(memory)
        ? memory
        : Path.of(System.getProperty("java.io.tmpdir")).toAbsolutePath();
  }

  private static void create(Path folder, String mode) throws IOException {
    Path parent = folder.getParent();
    if (parent == null || Files.exists(folder, NOFOLLOW_LINKS)) {
      return;
    }
    create(parent, mode);
    try {
      Files.createDirectory(
          folder, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString(PRIVATE)));
      Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString(mode));
    } catch (FileAlreadyExistsException raced) {
      if (!Files.isDirectory(folder, NOFOLLOW_LINKS)) {
        throw raced;
      }
    }
  }

  private static void checkPrivate(Path folder) throws IOException {
    String fault;
    if (!Files.isDirectory(folder, NOFOLLOW_LINKS)) {
      fault = "is a file or a symbolic link, not a folder";
    } else if (!isOurs(folder)) {
      fault = "belongs to user " + owner(folder) + ", not to user " + user();
    } else if ((mode(folder) & (WRITABLE_BY_GROUP | WRITABLE_BY_ALL)) != 0) {
      fault = "has mode %o, which lets others write".formatted(mode(folder) & 07777);
    } else {
      return;
    }
    throw new UnusableException(folder + " " + fault + "; remove it, or set option dir");
  }

  /** Follows only the symbolic links that this user or root made. */
  private static Path resolve(Path absolute, int symlinksLeft) throws IOException {
    Path parent = absolute.getParent();
    if (parent == null) {
      return absolute;
    }
    Path path = resolve(parent, symlinksLeft).resolve(absolute.getFileName()).normalize();
    if (!Files.isSymbolicLink(path)) {
      return path;
    }
    if (!isOurs(path) && owner(path) != ROOT) {
      throw new UnusableException(
          "%s is a symbolic link that user %d made, and is not followed; change option dir"
              .formatted(path, owner(path)));
    }
    if (symlinksLeft == 0) {
      throw new UnusableException(path + " is in a loop of symbolic links; change option dir");
    }
    return resolve(path.resolveSibling(Files.readSymbolicLink(path)), symlinksLeft - 1);
  }

  // By number, since a container's user often has no name.
  private static int user() throws IOException {
    try {
      return (int) Files.getAttribute(Path.of("/proc/self"), "unix:uid");
    } catch (NoSuchFileException | AccessDeniedException noProc) {
      Path probe = Files.createTempFile("ringcall-", ".owner");
      try {
        return owner(probe);
      } finally {
        Files.delete(probe);
      }
    }
  }

  private static int owner(Path path) throws IOException {
    return (int) Files.getAttribute(path, "unix:uid", NOFOLLOW_LINKS);
  }

  private static int mode(Path path) throws IOException {
    return (int) Files.getAttribute(path, "unix:mode", NOFOLLOW_LINKS);
  }
}
