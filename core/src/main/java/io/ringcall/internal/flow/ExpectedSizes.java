package io.ringcall.internal.flow;

import io.ringcall.internal.IdTable;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How large the messages of some functions have lately been, so that memory can be found for the
 * next before it is made. Thread-safe; a look-up takes no lock and allocates nothing.
 */
public final class ExpectedSizes {
  private final Map<Integer, Estimate> all = new HashMap<>();
  private volatile @Nullable IdTable<Estimate> byFunction;

  /** The size to expect of this function's next message, or 0 if it is not followed. */
  public int of(int functionId) {
    Estimate estimate = find(functionId);
    return estimate == null ? 0 : estimate.bytes;
  }

  /** Notes a message. A function is followed from its first {@code large} one on. */
  public void observe(int functionId, int length, boolean large) {
    Estimate estimate = large ? follow(functionId) : find(functionId);
    if (estimate != null) {
      estimate.observe(length);
    }
  }

  Estimate follow(int functionId) {
    Estimate known = find(functionId);
    return known != null ? known : add(functionId);
  }

  private @Nullable Estimate find(int functionId) {
    IdTable<Estimate> table = byFunction;
    return table == null ? null : table.get(functionId);
  }

  private synchronized Estimate add(int functionId) {
    Estimate estimate = all.computeIfAbsent(functionId, id -> new Estimate());
    byFunction = new IdTable<>(all);
    return estimate;
  }

  /** Rises at once and falls slowly. A race between two writers loses one observation. */
  static final class Estimate {
    private static final int STEPS_TO_FALL = 8;

    volatile int bytes;

    /** The identity hash of the item that was last booked, which many streams may be given. */
    volatile int lastItem;

    void observe(int length) {
      int before = bytes;
      int lower = before - before / STEPS_TO_FALL;
      if (length > before) {
        bytes = length;
      } else if (length < lower && lower < before) {
        bytes = lower;
      }
    }
  }
}
