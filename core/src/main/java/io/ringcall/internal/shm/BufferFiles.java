package io.ringcall.internal.shm;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import io.ringcall.internal.Log;
import io.ringcall.internal.config.Settings;
import io.ringcall.internal.link.SealedFiles;
import io.ringcall.internal.link.Segment;
import io.ringcall.internal.link.SharedMemory;
import io.ringcall.internal.select.Quietly;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * The shared buffers of {@code shm://}: a file each.
 *
 * <p>Touching a page that was cut off a file can crash a JVM. So a buffer's file has no name, and
 * is sealed against truncation if {@link Sealing} can be had. {@link Neighbours} open the owner's
 * descriptor. Any other server gets the file from its {@link LenderSocket}, and only if it is
 * sealed.
 */
final class BufferFiles implements SharedMemory {
  private static final int ROOM_POLLS = 200;
  private static final long ROOM_POLL_NANOS = TimeUnit.MILLISECONDS.toNanos(5);

  private final Settings settings;

  BufferFiles(Settings settings) {
    this.settings = settings;
  }

  @Override
  public Segment allocate(int size) throws IOException {
    Path folder = ServiceFolder.findOrMake(settings);
    SealedFiles sealing = Sealing.FILES;
    if (sealing != null) {
      return allocateSealed(sealing, folder, size);
    } else if (Files.isWritable(folder)) {
      return allocateIn(folder, size);
    }
    Log.warn(
        "this user cannot write to %s, so a shared buffer's bytes will be copied (dir)"
            .formatted(folder));
    return Segment.allocate(size);
  }

  private Segment allocateSealed(SealedFiles sealing, Path folder, int size) throws IOException {
    if (!awaitRoom(null, size)) {
      throw new IOException(
          "could not reserve %d bytes of memory, where %d are free; close other buffers, or raise the container's limit"
              .formatted(size, FreeMemory.bytes()));
    }
    BufferKey key = BufferKey.next();
    Runnable release = LenderSocket.hold(folder, sealing);
    FileChannel channel = null;
    try {
      channel = sealing.create(key.fileName(), size);
      RingFile.fill(channel, 0, 0, size);
      return BufferFile.map(key, channel, size, null, release);
    } catch (IOException e) {
      Quietly.close(channel);
      release.run();
      throw new IOException("could not reserve %d bytes of memory: %s".formatted(size, e), e);
    }
  }

  private static Segment allocateIn(Path folder, int size) throws IOException {
    BufferKey key = BufferKey.next();
    FileChannel channel = null;
    try {
      if (!awaitRoom(folder, size)) {
        throw new IOException("the folder is full");
      }
      // On Unix, DELETE_ON_CLOSE takes the name away at once.
      channel =
          FileChannel.open(
              folder.resolve(key.fileName()),
              Set.of(CREATE_NEW, READ, WRITE, DELETE_ON_CLOSE),
              FileAccess.OWNER_ONLY);
      RingFile.fill(channel, 0, 0, size);
      return BufferFile.map(key, channel, size, folder, () -> {});
    } catch (IOException e) {
      Quietly.close(channel);
      throw new IOException(
          "could not reserve %d bytes in %s, where %d are free: %s; make room, or change option dir"
              .formatted(size, folder, BufferFile.roomIn(folder), Log.describe(e)),
          e);
    }
  }

  /** The pages of closed buffers are free only once both ends have collected their garbage. */
  private static boolean awaitRoom(@Nullable Path folder, long bytes) {
    for (int polls = 0; BufferFile.roomIn(folder) < bytes; polls++) {
      if (polls == 0) {
        System.gc();
      } else if (polls == ROOM_POLLS) {
        return false;
      }
      LockSupport.parkNanos(ROOM_POLL_NANOS);
    }
    return true;
  }

  @Override
  public Segment open(UUID words, int size) throws IOException {
    BufferKey key = BufferKey.of(words);
    BufferFile mapped = BufferFile.share(key);
    if (mapped == null) {
      return openAnew(key, size);
    } else if (mapped.bytes().capacity() != size) {
      mapped.close();
      throw wrongSize(key, mapped.bytes().capacity(), size);
    }
    return mapped;
  }

  private Segment openAnew(BufferKey key, int size) throws IOException {
    Path folder = ServiceFolder.find(settings);
    Path descriptor = Neighbours.findDescriptor(key.processId(), key.fileName());
    boolean sealed = descriptor == null || Neighbours.isSealed(descriptor);
    FileChannel channel =
        descriptor == null
            ? LenderSockets.fetch(folder, key)
            : FileChannel.open(descriptor, READ, WRITE);
    try {
      if (descriptor != null && !Neighbours.isOpenAs(descriptor, key.fileName())) {
        throw new IOException("the caller has closed " + key);
      } else if (channel.size() != size) {
        throw wrongSize(key, channel.size(), size);
      }
      return BufferFile.map(key, channel, size, sealed ? null : folder, () -> {});
    } catch (IOException e) {
      Quietly.close(channel);
      throw e;
    }
  }

  private static IOException wrongSize(BufferKey key, long found, int offered) {
    return new IOException(
        "%s has %d bytes, not the %d that the caller offered".formatted(key, found, offered));
  }
}
