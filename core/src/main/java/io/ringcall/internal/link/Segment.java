package io.ringcall.internal.link;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The memory of one shared buffer. Only the collector frees it, once no view is left, so a view
 * that is kept too long is safe to touch and never shows another buffer's bytes. Thread-safe.
 */
public interface Segment {
  /** All of it, direct and writable. Users take slices, and leave its position and limit alone. */
  ByteBuffer bytes();

  /** The secret that {@link SharedMemory#open} takes, or null if it cannot be opened. */
  default @Nullable UUID key() {
    return null;
  }

  /** Whether some of its pages are gone, so that touching them would fault. Called on a loop. */
  default boolean isTruncated() {
    return false;
  }

  /** The bytes that are free where its pages come from, if that is known. It may block. */
  default long roomBeside() {
    return Long.MAX_VALUE;
  }

  /** Gives up all but the pages. Called once for each allocation or opening, and may block. */
  default void close() {}

  /** Ordinary direct memory, zeroed. It may block. */
  static Segment allocate(int size) throws IOException {
    try {
      ByteBuffer bytes = ByteBuffer.allocateDirect(size);
      return () -> bytes;
    } catch (OutOfMemoryError full) {
      throw new IOException(
          "no room for a buffer of %d bytes (-XX:MaxDirectMemorySize): %s"
              .formatted(size, full.getMessage()));
    }
  }
}
