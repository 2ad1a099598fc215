package io.ringcall.internal;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Waits out a full heap. Cleaning up after a failure takes memory itself, and would fail halfway,
 * so a thread that has met an {@link OutOfMemoryError} first stands still until there is room.
 */
public final class Heap {
  // The wait is bounded, because the memory may be waiting for this very thread to free it.
  private static final long MAX_WAIT_NANOS = TimeUnit.SECONDS.toNanos(10);
  private static final long PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(100);
  private static final int CHUNK_BYTES = 64 << 10;
  private static final int CHUNKS = (int) Math.min(48, Runtime.getRuntime().maxMemory() >> 20);

  // Written so that the compiler cannot leave the allocation out.
  @SuppressWarnings("unused")
  private static volatile byte @Nullable [][] probe;

  static {
    // Loading a class takes memory too, so the wait's own are loaded now.
    LockSupport.parkNanos(0);
    isExhausted(new OutOfMemoryError());
  }

  private Heap() {}

  /** Loads this class while that is still possible. */
  public static void prepare() {}

  public static boolean isExhausted(Throwable error) {
    return error instanceof OutOfMemoryError;
  }

  /** If the error is an {@link OutOfMemoryError}, waits for room, and allocates only to test it. */
  public static void awaitRoomAfter(Throwable error) {
    if (isExhausted(error)) {
      long start = System.nanoTime();
      while (!hasRoom() && System.nanoTime() - start < MAX_WAIT_NANOS) {
        LockSupport.parkNanos(PAUSE_NANOS);
      }
    }
  }

  private static boolean hasRoom() {
    try {
      probe = new byte[CHUNKS][CHUNK_BYTES];
      probe = null;
      return true;
    } catch (OutOfMemoryError stillFull) {
      return false;
    }
  }
}
