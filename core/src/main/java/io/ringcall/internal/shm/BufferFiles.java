package io.ringcall.internal.shm;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import io.ringcall.internal.Log;
import io.ringcall.internal.config.Settings;
import io.ringcall.internal.link.Segment;
import io.ringcall.internal.link.SharedMemory;
import io.ringcall.internal.select.Quietly;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.channels.FileChannel.MapMode;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The shared buffers of {@code shm://}: a file each, in the services' folder. The first half of a
 * buffer's key names its file. The second is in the file's first page, so that a service maps a
 * file only for a caller who can read it. The owner holds a lock on it, and anybody may delete one
 * that has none.
 *
 * <p>Touching a page that was cut off a file can crash a JVM, so a file has a name only while a
 * server may need that. {@link Neighbours} open the owner's descriptor instead.
 */
final class BufferFiles implements SharedMemory {
  private static final String SUFFIX = ".ringcall-buffer";
  private static final int HEADER_BYTES = 4096;

  /** The low bits of a file's name. Those above them are its owner's process id. */
  private static final int RANDOM_BITS = 40;

  /** This process's own files. Closing a second channel to one would drop its lock. */
  private static final Map<Path, BufferFile> OWNED = new ConcurrentHashMap<>();

  private static final Set<Path> SWEPT_FOLDERS = ConcurrentHashMap.newKeySet();

  private final Settings settings;

  BufferFiles(Settings settings) {
    this.settings = settings;
  }

  private record BufferFile(Path path, UUID key, FileChannel channel, ByteBuffer bytes)
      implements Segment {
    @Override
    public boolean isTruncated() {
      return RingFile.isShorter(channel, (long) HEADER_BYTES + bytes.capacity());
    }

    @Override
    public void close() {
      if (OWNED.containsKey(path)) {
        ServiceFiles.delete(path);
        OWNED.remove(path);
      }
      Quietly.close(channel);
    }
  }

  /** A service's hold on a file that its own process owns. */
  private record OwnFile(BufferFile file) implements Segment {
    @Override
    public ByteBuffer bytes() {
      return file.bytes;
    }

    @Override
    public boolean isTruncated() {
      return file.isTruncated();
    }
  }

  @Override
  public Segment allocate(int size) throws IOException {
    Path folder = ServiceFolder.findOrMake(settings);
    if (!Files.isWritable(folder)) {
      Log.warn(
          "this user cannot write to %s, so a shared buffer's bytes will be copied (dir)"
              .formatted(folder));
      return Segment.allocate(size);
    }
    if (SWEPT_FOLDERS.add(folder)) {
      sweep(folder);
    }
    UUID key = newKey();
    Path path = pathOf(folder, key);
    FileChannel channel =
        FileChannel.open(path, Set.of(CREATE_NEW, READ, WRITE), FileAccess.OWNER_ONLY);
    try {
      synchronized (OWNED) {
        OWNED.put(path, new BufferFile(path, key, channel, ByteBuffer.allocate(0)));
        channel.lock();
      }
      FileAccess.of(settings).grant(path);
      dropNameIfUnneeded(folder, path);
      RingFile.fill(channel, 0, key.getLeastSignificantBits(), (long) HEADER_BYTES + size);
      BufferFile file = map(path, key, channel, size);
      OWNED.put(path, file);
      return file;
    } catch (IOException e) {
      ServiceFiles.delete(path);
      OWNED.remove(path);
      Quietly.close(channel);
      throw new IOException(
          "could not reserve %d bytes in %s, where %d are free: %s; make room, or change option dir"
              .formatted(size, folder, folder.toFile().getUsableSpace(), e),
          e);
    }
  }

  @Override
  public Segment open(UUID key, int size) throws IOException {
    Path folder = ServiceFolder.find(settings);
    Path path = pathOf(folder, key);
    BufferFile own = OWNED.get(path);
    if (own != null && own.key.equals(key) && own.bytes.capacity() == size) {
      dropNameIfUnneeded(folder, path);
      return new OwnFile(own);
    }
    Path descriptor = Neighbours.findDescriptor(key.getMostSignificantBits() >>> RANDOM_BITS, path);
    if (own != null || (descriptor == null && !Files.isRegularFile(path, NOFOLLOW_LINKS))) {
      throw notOffered(path);
    }
    FileChannel channel =
        descriptor == null
            ? FileChannel.open(path, READ, WRITE, NOFOLLOW_LINKS)
            : FileChannel.open(descriptor, READ, WRITE);
    try {
      ByteBuffer secret = ByteBuffer.allocate(Long.BYTES).order(ByteOrder.LITTLE_ENDIAN);
      channel.read(secret, 0);
      if (channel.size() != (long) HEADER_BYTES + size
          || secret.getLong(0) != key.getLeastSignificantBits()) {
        throw notOffered(path);
      }
      if (descriptor != null) {
        dropNameIfUnneeded(folder, path);
      }
      return map(path, key, channel, size);
    } catch (IOException e) {
      Quietly.close(channel);
      throw e;
    }
  }

  private static UUID newKey() {
    UUID random = UUID.randomUUID();
    long name = random.getMostSignificantBits() >>> (Long.SIZE - RANDOM_BITS);
    return new UUID(Neighbours.OWN_PROCESS << RANDOM_BITS | name, random.getLeastSignificantBits());
  }

  private static void dropNameIfUnneeded(Path folder, Path path) {
    if (Files.exists(path, NOFOLLOW_LINKS) && Neighbours.areAllServersIn(folder)) {
      ServiceFiles.delete(path);
    }
  }

  /** Deletes the files of callers that have died. */
  static void sweep(Path folder) {
    try (DirectoryStream<Path> files = Files.newDirectoryStream(folder, "*" + SUFFIX)) {
      for (Path path : files) {
        synchronized (OWNED) {
          deleteIfAbandoned(path);
        }
      }
    } catch (IOException | DirectoryIteratorException e) {
      Log.debug("could not look for abandoned buffers in " + folder + ": " + e);
    }
  }

  // An empty file may be one that its owner is about to lock.
  private static void deleteIfAbandoned(Path path) {
    if (OWNED.containsKey(path) || !Files.isRegularFile(path, NOFOLLOW_LINKS)) {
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

  private static Path pathOf(Path folder, UUID key) {
    return folder.resolve(HexFormat.of().toHexDigits(key.getMostSignificantBits()) + SUFFIX);
  }

  private static BufferFile map(Path path, UUID key, FileChannel channel, int size)
      throws IOException {
    return new BufferFile(path, key, channel, channel.map(MapMode.READ_WRITE, HEADER_BYTES, size));
  }

  private static IOException notOffered(Path path) {
    return new IOException(path + " is out of reach, or not the file that the caller offered");
  }
}
