package io.ringcall.internal.payload;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The layouts that are made or being made, so that a type that contains itself finds its own. */
final class LayoutMemo<K> {
  private final Map<K, Layout> layouts = new HashMap<>();
  private final List<K> order = new ArrayList<>();

  @Nullable Layout find(K key) {
    return layouts.get(key);
  }

  void put(K key, Layout layout) {
    if (layouts.put(key, layout) == null) {
      order.add(key);
    }
  }

  int mark() {
    return order.size();
  }

  /** Forgets all since {@code mark}, as those may lead to a layout that was never finished. */
  void rollBack(int mark) {
    while (order.size() > mark) {
      layouts.remove(order.remove(order.size() - 1));
    }
  }
}
