package io.ringcall.internal.shm;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import io.ringcall.internal.select.Quietly;
import java.io.IOException;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.Set;

/**
 * The mapped file of one connection. Made on the {@link FileExecutor} thread, then owned by a loop.
 * The descriptor stays open because nothing else can tell whether the peer has truncated the file.
 */
record RingFile(Path path, long token, RingLayout layout, FileChannel channel, RingMemory region) {
  private static final SecureRandom TOKENS = new SecureRandom();
  private static final int FILL_BYTES = 64 * 1024;

  /** Makes the file with every page in place, or else leaves none. */
  static RingFile create(ServiceFiles files, FileAccess access, RingLayout layout)
      throws IOException {
    long token = TOKENS.nextLong();
    Path path = files.rings(token);
    FileChannel channel = null;
    try {
      channel = FileChannel.open(path, Set.of(CREATE_NEW, READ, WRITE), FileAccess.OWNER_ONLY);
      fill(channel, RingLayout.TOKEN_OFFSET, token, layout.totalLength());
      access.grant(path);
      return new RingFile(
          path, token, layout, channel, RingMemory.map(channel, layout.totalLength()));
    } catch (IOException e) {
      if (channel != null) {
        Quietly.close(channel);
        ServiceFiles.delete(path);
      }
      throw new IOException(
          "could not reserve %d bytes for %s, where %d are free: %s; make room, lower slot-size, or change option dir"
              .formatted(layout.totalLength(), path, files.folder().toFile().getUsableSpace(), e),
          e);
    }
  }

  /** Maps the file that a service offers, if it is what the service says. */
  static RingFile open(ServiceFiles files, long token, RingLayout layout) throws IOException {
    Path path = files.rings(token);
    if (!Files.isRegularFile(path, NOFOLLOW_LINKS)) {
      throw new ProtocolException("the service offered " + path + ", and there is no such file");
    }
    FileChannel channel = FileChannel.open(path, READ, WRITE, NOFOLLOW_LINKS);
    try {
      ByteBuffer start = ByteBuffer.allocate(Long.BYTES).order(ByteOrder.LITTLE_ENDIAN);
      channel.read(start, RingLayout.TOKEN_OFFSET);
      if (channel.size() != layout.totalLength() || start.getLong(0) != token) {
        throw new ProtocolException(
            "%s, of %d bytes, is not the file of %d bytes that the service offered"
                .formatted(path, channel.size(), layout.totalLength()));
      }
      return new RingFile(
          path, token, layout, channel, RingMemory.map(channel, layout.totalLength()));
    } catch (IOException e) {
      Quietly.close(channel);
      throw e;
    }
  }

  boolean isTruncated() {
    return isShorter(channel, layout.totalLength());
  }

  static boolean isShorter(FileChannel channel, long length) {
    // An interrupt flag left set by users' code would close the file's channel.
    Thread.interrupted();
    try {
      return channel.size() < length;
    } catch (IOException e) {
      return true;
    }
  }

  /** Unmaps it. */
  void close() {
    region.free();
    Quietly.close(channel);
  }

  // A page that is only mapped may turn out not to exist, as a signal, when it is first touched.
  static void fill(FileChannel channel, int tokenOffset, long token, long length)
      throws IOException {
    ByteBuffer block = ByteBuffer.allocate(FILL_BYTES).order(ByteOrder.LITTLE_ENDIAN);
    for (long written = 0; written < length; ) {
      block.clear().putLong(tokenOffset, written == 0 ? token : 0);
      written += channel.write(block.limit((int) Math.min(FILL_BYTES, length - written)));
    }
  }
}
