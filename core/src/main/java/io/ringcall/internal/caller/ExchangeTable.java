package io.ringcall.internal.caller;

import io.ringcall.internal.wire.NativeFrame;
import org.jspecify.annotations.Nullable;

/**
 * Hands out the ids of a range of native slots or streams, and finds an id's exchange. An id is the
 * index and a generation, so that a late frame cannot reach the index's next user. The latest index
 * freed is used first, which keeps few of them warm. Owned by the loop.
 */
final class ExchangeTable {
  private final int firstIndex;
  private final @Nullable Exchange<?, ?>[] holders;
  private final int[] freeIds;
  private int free;

  ExchangeTable(int firstIndex, int count) {
    this.firstIndex = firstIndex;
    this.holders = new Exchange<?, ?>[count];
    this.freeIds = new int[count];
    while (free < count) {
      freeIds[free] = firstIndex + count - 1 - free;
      free++;
    }
  }

  int size() {
    return holders.length;
  }

  int free() {
    return free;
  }

  int lease(Exchange<?, ?> exchange) {
    int id = NativeFrame.nextGeneration(freeIds[--free]);
    holders[NativeFrame.index(id) - firstIndex] = exchange;
    return id;
  }

  void release(int id) {
    holders[NativeFrame.index(id) - firstIndex] = null;
    freeIds[free++] = id;
  }

  @Nullable Exchange<?, ?> find(int id) {
    int at = NativeFrame.index(id) - firstIndex;
    Exchange<?, ?> holder = at >= 0 && at < holders.length ? holders[at] : null;
    return holder != null && holder.id == id ? holder : null;
  }
}
