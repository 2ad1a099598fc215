package io.ringcall.internal.shm;

import io.ringcall.internal.link.Segment;
import io.ringcall.internal.select.Quietly;
import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.FileChannel.MapMode;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A shared buffer's mapped file. All who use it in this process share one, and each of them closes
 * it once. Thread-safe.
 */
final class BufferFile implements Segment {
  /** Also guards each file's count of users. */
  private static final Map<BufferKey, BufferFile> MAPPED = new HashMap<>();

  final FileChannel channel;
  private final BufferKey key;
  private final ByteBuffer bytes;
  private final @Nullable Path folder;
  private final Runnable onClosed;
  private int users = 1;

  private BufferFile(
      BufferKey key,
      FileChannel channel,
      ByteBuffer bytes,
      @Nullable Path folder,
      Runnable onClosed) {
    this.key = key;
    this.channel = channel;
    this.bytes = bytes;
    this.folder = folder;
    this.onClosed = onClosed;
  }

  /**
   * Takes the channel over, unless it throws. Blocks.
   *
   * @param folder the one that the file takes its pages from, or null if the file is sealed
   */
  static BufferFile map(
      BufferKey key, FileChannel channel, int size, @Nullable Path folder, Runnable onClosed)
      throws IOException {
    ByteBuffer bytes = channel.map(MapMode.READ_WRITE, 0, size);
    BufferFile file = new BufferFile(key, channel, bytes, folder, onClosed);
    synchronized (MAPPED) {
      MAPPED.putIfAbsent(key, file);
    }
    return file;
  }

  /** Null unless this process has that file mapped. */
  static @Nullable BufferFile share(BufferKey key) {
    synchronized (MAPPED) {
      BufferFile file = MAPPED.get(key);
      if (file != null) {
        file.users++;
      }
      return file;
    }
  }

  /** The bytes that are free for files in a folder or, with null, for sealed ones. Blocks. */
  static long roomIn(@Nullable Path folder) {
    if (folder == null) {
      return FreeMemory.bytes();
    }
    File space = folder.toFile();
    return space.getTotalSpace() == 0 ? Long.MAX_VALUE : space.getUsableSpace();
  }

  @Override
  public ByteBuffer bytes() {
    return bytes;
  }

  @Override
  public UUID key() {
    return key.toWords();
  }

  @Override
  public boolean isTruncated() {
    return folder != null && RingFile.isShorter(channel, bytes.capacity());
  }

  @Override
  public long roomBeside() {
    return roomIn(folder);
  }

  @Override
  public void close() {
    synchronized (MAPPED) {
      if (--users > 0) {
        return;
      }
      MAPPED.remove(key, this);
    }
    Quietly.close(channel);
    onClosed.run();
  }
}
