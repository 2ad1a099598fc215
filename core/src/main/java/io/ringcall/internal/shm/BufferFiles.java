package io.ringcall.internal.shm;

import static io.ringcall.internal.shm.BufferFile.HEADER_BYTES;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import io.ringcall.internal.Log;
import io.ringcall.internal.config.Settings;
import io.ringcall.internal.link.Segment;
import io.ringcall.internal.link.SharedMemory;
import io.ringcall.internal.select.Quietly;
import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * The shared buffers of {@code shm://}: a file each, in the services' folder. The first half of a
 * buffer's key names its file. The second is in the file's first page, so that a service maps a
 * file only for a caller who can read it.
 *
 * <p>Touching a page that was cut off a file can crash a JVM, so no handler is given a file that
 * has a name. {@link Neighbours} open the owner's descriptor, and need none. For other servers the
 * file keeps its name until the first of them has mapped it.
 */
final class BufferFiles implements SharedMemory {
  private static final String SUFFIX = ".ringcall-buffer";

  /** The low bits of a file's name. Those above them are its owner's process id. */
  private static final int RANDOM_BITS = 40;

  private static final int ROOM_POLLS = 200;
  private static final long ROOM_POLL_NANOS = TimeUnit.MILLISECONDS.toNanos(5);

  private static final Set<Path> SWEPT_FOLDERS = ConcurrentHashMap.newKeySet();

  private final Settings settings;

  BufferFiles(Settings settings) {
    this.settings = settings;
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
    awaitRoom(folder.toFile(), (long) HEADER_BYTES + size);
    UUID key = newKey();
    Path path = pathOf(folder, key);
    FileChannel channel =
        FileChannel.open(path, Set.of(CREATE_NEW, READ, WRITE), FileAccess.OWNER_ONLY);
    try {
      BufferFile.own(path, channel);
      FileAccess.of(settings).grant(path);
      if (!mayHaveStrangers(folder)) {
        ServiceFiles.delete(path);
      }
      RingFile.fill(channel, 0, key.getLeastSignificantBits(), (long) HEADER_BYTES + size);
      return BufferFile.map(path, key, channel, size);
    } catch (IOException e) {
      BufferFile.deleteOwn(path);
      Quietly.close(channel);
      throw new IOException(
          "could not reserve %d bytes in %s, where %d are free: %s; make room, or change option dir"
              .formatted(size, folder, folder.toFile().getUsableSpace(), e),
          e);
    }
  }

  @Override
  public Segment open(UUID key, int size) throws IOException {
    BufferFile mapped = BufferFile.share(key, size);
    if (mapped != null) {
      return mapped;
    }
    Path path = pathOf(ServiceFolder.find(settings), key);
    Path descriptor = Neighbours.findDescriptor(key.getMostSignificantBits() >>> RANDOM_BITS, path);
    if (BufferFile.isOwn(path)
        || (descriptor == null && !Files.isRegularFile(path, NOFOLLOW_LINKS))) {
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
      // A neighbour may have made the file in another folder than this service's.
      Path name =
          descriptor == null || Files.exists(path, NOFOLLOW_LINKS)
              ? path
              : Files.readSymbolicLink(descriptor);
      return BufferFile.map(name, key, channel, size);
    } catch (IOException e) {
      Quietly.close(channel);
      throw e;
    }
  }

  /** The pages of closed buffers are free only once both ends have collected their garbage. */
  private static void awaitRoom(File folder, long bytes) {
    if (folder.getUsableSpace() < bytes && folder.getTotalSpace() >= bytes) {
      System.gc();
      for (int i = 0; i < ROOM_POLLS && folder.getUsableSpace() < bytes; i++) {
        LockSupport.parkNanos(ROOM_POLL_NANOS);
      }
    }
  }

  private static UUID newKey() {
    UUID random = UUID.randomUUID();
    long name = random.getMostSignificantBits() >>> (Long.SIZE - RANDOM_BITS);
    return new UUID(Neighbours.OWN_PROCESS << RANDOM_BITS | name, random.getLeastSignificantBits());
  }

  /** Whether a server that is no neighbour is in the folder, or may be the first to come. */
  private boolean mayHaveStrangers(Path folder) {
    try {
      List<ServiceFiles> servers = ServiceFiles.allIn(folder);
      return servers.isEmpty()
          ? settings.find(ShmOptions.GROUP).isPresent() || !Neighbours.haveToThemselves(folder)
          : !servers.stream().allMatch(Neighbours::includes);
    } catch (IOException | DirectoryIteratorException anothersFolder) {
      return true;
    }
  }

  /** Deletes the files of callers that have died. */
  static void sweep(Path folder) {
    try (DirectoryStream<Path> files = Files.newDirectoryStream(folder, "*" + SUFFIX)) {
      files.forEach(BufferFile::deleteIfAbandoned);
    } catch (IOException | DirectoryIteratorException e) {
      Log.debug("could not look for abandoned buffers in " + folder + ": " + e);
    }
  }

  private static Path pathOf(Path folder, UUID key) {
    return folder.resolve(HexFormat.of().toHexDigits(key.getMostSignificantBits()) + SUFFIX);
  }

  private static IOException notOffered(Path path) {
    return new IOException(
        path
            + " is gone, or not the caller's file; a server of another user or container can map a buffer only if it is the first to borrow it");
  }
}
