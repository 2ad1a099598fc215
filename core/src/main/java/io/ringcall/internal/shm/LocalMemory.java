package io.ringcall.internal.shm;

import io.ringcall.internal.link.Segment;
import io.ringcall.internal.link.SharedMemory;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;

/** The shared buffers of {@code local://}: direct memory, which a service finds by its key. */
final class LocalMemory implements SharedMemory {
  private final Map<UUID, ByteBuffer> allocated = new ConcurrentHashMap<>();

  @Override
  public Segment allocate(int size) throws IOException {
    ByteBuffer bytes = Segment.allocate(size).bytes();
    UUID key = UUID.randomUUID();
    allocated.put(key, bytes);
    return new Segment() {
      @Override
      public ByteBuffer bytes() {
        return bytes;
      }

      @Override
      public UUID key() {
        return key;
      }

      @Override
      public void close() {
        allocated.remove(key);
      }
    };
  }

  @Override
  public Segment open(UUID key, int size) throws IOException {
    ByteBuffer bytes = allocated.get(key);
    if (bytes == null || bytes.capacity() != size) {
      throw new IOException("this JVM has no such buffer");
    }
    return () -> bytes;
  }
}
