package io.ringcall.internal;

import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** An immutable map from function ids, whose look-up boxes nothing. */
public final class IdTable<V> {
  // A peer chooses the ids of its function table, and must not be able to make them collide.
  private static final int SCRAMBLE = ThreadLocalRandom.current().nextInt() | 1;

  private final int[] ids;
  private final @Nullable Object[] values;
  private final int mask;

  public IdTable(Map<Integer, V> entries) {
    int capacity = Integer.highestOneBit(Math.max(entries.size(), 1)) * 4;
    ids = new int[capacity];
    values = new Object[capacity];
    mask = capacity - 1;
    entries.forEach(
        (id, value) -> {
          int at = find(id);
          ids[at] = id;
          values[at] = value;
        });
  }

  @SuppressWarnings("unchecked") // Only the constructor stores values.
  public @Nullable V get(int id) {
    return (V) values[find(id)];
  }

  // The probe always ends, as the table is at most half full.
  private int find(int id) {
    int at = (id * SCRAMBLE) >>> Integer.numberOfLeadingZeros(mask);
    while (values[at] != null && ids[at] != id) {
      at = (at + 1) & mask;
    }
    return at;
  }
}
