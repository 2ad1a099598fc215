package io.ringcall.internal.shm;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.WRITE;

import io.ringcall.internal.Log;
import io.ringcall.internal.link.Segment;
import io.ringcall.internal.select.Quietly;
import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.FileChannel.MapMode;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * A shared buffer's mapped file. All who use it in this process share one, since a file that has
 * lost its name cannot always be opened again. Each of them closes it once. Its owner holds a lock
 * on it, and anybody may delete one that has none. Thread-safe.
 */
final class BufferFile implements Segment {
  static final int HEADER_BYTES = 4096;

  /** Also guards each file's count of users. */
  private static final Map<UUID, BufferFile> MAPPED = new HashMap<>();

  /** The files that this process made. Closing a second channel to one would drop its lock. */
  private static final Set<Path> OWNED = ConcurrentHashMap.newKeySet();

  private final Path path;
  private final UUID key;
  private final FileChannel channel;
  private final ByteBuffer bytes;
  private int users = 1;

  private BufferFile(Path path, UUID key, FileChannel channel, int size) throws IOException {
    this.path = path;
    this.key = key;
    this.channel = channel;
    this.bytes = channel.map(MapMode.READ_WRITE, HEADER_BYTES, size);
  }

  /** Takes the channel over, unless it throws. Blocks. */
  static BufferFile map(Path path, UUID key, FileChannel channel, int size) throws IOException {
    BufferFile file = new BufferFile(path, key, channel, size);
    synchronized (MAPPED) {
      MAPPED.putIfAbsent(key, file);
    }
    return file;
  }

  /** Null unless this process has that file mapped. */
  static @Nullable BufferFile share(UUID key, int size) {
    synchronized (MAPPED) {
      BufferFile file = MAPPED.get(key);
      if (file == null || file.bytes.capacity() != size) {
        return null;
      }
      file.users++;
      return file;
    }
  }

  @Override
  public ByteBuffer bytes() {
    return bytes;
  }

  @Override
  public UUID key() {
    return key;
  }

  @Override
  public boolean isTruncated() {
    return RingFile.isShorter(channel, (long) HEADER_BYTES + bytes.capacity());
  }

  @Override
  public boolean hasName() {
    return Files.exists(path, NOFOLLOW_LINKS);
  }

  @Override
  public void dropName() {
    ServiceFiles.delete(path);
  }

  @Override
  public long roomBeside() {
    File folder = path.resolveSibling(".").toFile();
    return folder.getTotalSpace() == 0 ? Long.MAX_VALUE : folder.getUsableSpace();
  }

  @Override
  public void close() {
    synchronized (MAPPED) {
      if (--users > 0) {
        return;
      }
      MAPPED.remove(key, this);
    }
    if (OWNED.contains(path)) {
      deleteOwn(path);
    }
    Quietly.close(channel);
  }

  /** Locks a file that this process has just made, which tells others that its owner lives. */
  static void own(Path path, FileChannel channel) throws IOException {
    synchronized (OWNED) {
      OWNED.add(path);
      channel.lock();
    }
  }

  static boolean isOwn(Path path) {
    return OWNED.contains(path);
  }

  static void deleteOwn(Path path) {
    ServiceFiles.delete(path);
    OWNED.remove(path);
  }

  // An empty file may be one that its owner is about to lock.
  static void deleteIfAbandoned(Path path) {
    synchronized (OWNED) {
      if (isOwn(path) || !Files.isRegularFile(path, NOFOLLOW_LINKS)) {
        return;
      }
      try (FileChannel channel = FileChannel.open(path, WRITE, NOFOLLOW_LINKS)) {
        if (channel.size() > 0 && channel.tryLock() != null) {
          Files.deleteIfExists(path);
        }
      } catch (IOException | OverlappingFileLockException inUse) {
        Log.debug("leaving " + path + ": " + inUse);
      }
    }
  }
}
