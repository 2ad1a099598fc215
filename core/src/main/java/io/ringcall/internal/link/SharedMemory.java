package io.ringcall.internal.link;

import java.io.IOException;
import java.util.UUID;

/** Memory that both ends of a transport's links can touch. Thread-safe; every method may block. */
public interface SharedMemory {
  /** Makes a caller's buffer, zeroed. One that has no key travels as pieces. */
  Segment allocate(int size) throws IOException;

  /** Gives a service the very memory that a caller has allocated. */
  Segment open(UUID key, int size) throws IOException;
}
