package io.ringcall.internal.shm;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import io.ringcall.internal.Log;
import io.ringcall.internal.select.Quietly;
import java.io.IOException;
import java.net.BindException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * The right to a name's files, which the system takes back however its holder ends. Used only on
 * the {@link FileExecutor} thread.
 *
 * <p>A server locks the first two bytes of the lock file, and a sweep of dead servers' files only
 * the first, so a starting server can tell which it has met. A process loses such a lock when it
 * closes <em>any</em> descriptor of the file, so none is ever closed that another user in this JVM
 * has locked.
 */
final class NameLock {
  private static final int SWEEPER_BYTES = 1;
  private static final int SERVER_BYTES = 2;
  private static final int MAX_ATTEMPTS = 200;
  private static final long RETRY_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

  private static final Set<Object> HELD = new HashSet<>();
  // Descriptors of files that a copy of this class in another class loader had locked.
  private static final Map<Object, FileChannel> UNSAFE_TO_CLOSE = new HashMap<>();

  private final ServiceFiles files;
  private final Object fileKey;
  private final FileChannel channel;

  private NameLock(ServiceFiles files, Object fileKey, FileChannel channel) {
    this.files = files;
    this.fileKey = fileKey;
    this.channel = channel;
    HELD.add(fileKey);
  }

  /**
   * Takes a name for a server, and deletes what dead servers left in its folder.
   *
   * @throws BindException if a live server has it
   */
  static NameLock acquire(ServiceFiles files) throws IOException {
    sweep(files.folder());
    for (int attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
      createIfMissing(files.lock());
      NameLock lock = tryLock(files, SERVER_BYTES);
      if (lock != null) {
        return lock;
      }
      LockSupport.parkNanos(RETRY_NANOS);
    }
    throw new IOException("another process is holding " + files.lock() + " while it cleans up");
  }

  /** Deletes the name's files, and gives the name up. */
  void release() {
    try {
      files.deleteSocketAndRings();
      if (fileKey.equals(keyOf(files.lock()))) {
        Files.delete(files.lock());
      }
    } catch (NoSuchFileException folderGone) {
      Log.debug(files.folder() + " was deleted under a server");
    } catch (IOException e) {
      Log.warn("could not clean " + files.folder() + "; its next server will try: " + e);
    } finally {
      HELD.remove(fileKey);
      Quietly.close(channel);
    }
  }

  private static void sweep(Path folder) throws IOException {
    for (ServiceFiles files : ServiceFiles.allIn(folder)) {
      try {
        NameLock abandoned =
            ServiceFolder.isOurs(files.lock()) ? tryLock(files, SWEEPER_BYTES) : null;
        if (abandoned != null) {
          abandoned.release();
        }
      } catch (IOException notForUs) {
        Log.debug("left " + files.lock() + " alone: " + notForUs);
      }
    }
  }

  /** Gives null if another server's clean-up has locked the file, or has deleted it. */
  private static @Nullable NameLock tryLock(ServiceFiles files, int bytes) throws IOException {
    Object key = keyOf(files.lock());
    if (key == null) {
      return null;
    }
    if (HELD.contains(key)) {
      throw inUse(files);
    }
    FileChannel channel = UNSAFE_TO_CLOSE.remove(key);
    boolean keepOpen = false;
    try {
      if (channel == null) {
        channel = FileChannel.open(files.lock(), READ, WRITE, NOFOLLOW_LINKS);
      }
      if (channel.tryLock(0, bytes, false) != null) {
        // The last holder may have deleted the file after it was opened here.
        keepOpen = key.equals(keyOf(files.lock()));
        return keepOpen ? new NameLock(files, key, channel) : null;
      }
      if (bytes == SERVER_BYTES && channel.tryLock(SWEEPER_BYTES, 1, true) == null) {
        throw inUse(files);
      }
      return null;
    } catch (OverlappingFileLockException e) {
      keepOpen = true;
      UNSAFE_TO_CLOSE.put(key, channel);
      throw inUse(files);
    } catch (NoSuchFileException deleted) {
      return null;
    } finally {
      if (!keepOpen) {
        Quietly.close(channel);
      }
    }
  }

  private static void createIfMissing(Path lock) throws IOException {
    try {
      Files.createFile(lock, FileAccess.OWNER_ONLY);
    } catch (FileAlreadyExistsException e) {
      Log.debug(lock + " exists already");
    }
  }

  private static @Nullable Object keyOf(Path lock) throws IOException {
    try {
      BasicFileAttributes found =
          Files.readAttributes(lock, BasicFileAttributes.class, NOFOLLOW_LINKS);
      if (!found.isRegularFile()) {
        throw new UnusableException(lock + " is not a plain file; remove it, or change option dir");
      }
      return found.fileKey();
    } catch (NoSuchFileException e) {
      return null;
    }
  }

  private static BindException inUse(ServiceFiles files) {
    return new BindException(
        "shm://%s is already in use by a live server, which holds %s; change the name or option dir"
            .formatted(files.name(), files.lock()));
  }
}
