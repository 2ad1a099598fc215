package io.ringcall.internal.payload;

import io.ringcall.internal.wire.Body;
import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The heap buffers that a thread's large messages have finished with. A new buffer must be zeroed,
 * in memory that is in no cache, which costs more than filling a used one. Spares are held weakly,
 * so they count against no budget: the collector takes them as it would any garbage.
 */
public final class SpareBuffers {
  private static final int MIN_CAPACITY = 4_096;

  /** A service that echoes has one message coming in and one going out. */
  private static final int SPARES_PER_POWER_OF_TWO = 2;

  /** A spare is used for a length that wastes at most this fraction of it. */
  private static final int WASTE_DIVISOR = 16;

  private static final ThreadLocal<@Nullable WeakReference<?>[]> SPARES =
      ThreadLocal.withInitial(() -> new WeakReference<?>[Integer.SIZE * SPARES_PER_POWER_OF_TWO]);

  private SpareBuffers() {}

  /**
   * A little-endian buffer of at least this length. It may hold another message's bytes, so its
   * user must show nobody a byte that it has not written.
   */
  public static ByteBuffer take(int length) {
    if (length >= MIN_CAPACITY) {
      @Nullable WeakReference<?>[] spares = SPARES.get();
      int first = firstPlaceFor(length);
      for (int i = first; i < first + SPARES_PER_POWER_OF_TWO; i++) {
        WeakReference<?> spare = spares[i];
        if (spare != null && spare.get() instanceof byte[] bytes && suits(bytes, length)) {
          spares[i] = null;
          return Body.wrap(bytes);
        }
      }
    }
    return Body.allocate(length);
  }

  /** Takes back a heap buffer, or a slice of one, that nothing will touch again. Optional. */
  @SuppressWarnings("ByteBufferBackingArray") // The whole array is spare.
  public static void give(ByteBuffer buffer) {
    byte[] bytes = buffer.array();
    if (bytes.length >= MIN_CAPACITY) {
      @Nullable WeakReference<?>[] spares = SPARES.get();
      int first = firstPlaceFor(bytes.length);
      if (spares[first] != null) {
        System.arraycopy(spares, first, spares, first + 1, SPARES_PER_POWER_OF_TWO - 1);
      }
      spares[first] = new WeakReference<>(bytes);
    }
  }

  private static boolean suits(byte[] spare, int length) {
    return spare.length >= length && spare.length - length <= spare.length / WASTE_DIVISOR;
  }

  private static int firstPlaceFor(int length) {
    return Integer.numberOfLeadingZeros(length) * SPARES_PER_POWER_OF_TWO;
  }
}
