package io.ringcall.internal;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/** An immutable map from function ids, whose look-up boxes nothing. */
public final class IdTable<V> {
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

  // Ids are hashes already, and the table is at most half full.
  private int find(int id) {
    int at = id & mask;
    while (values[at] != null && ids[at] != id) {
      at = (at + 1) & mask;
    }
    return at;
  }
}
