package io.ringcall.internal.flow;

import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/**
 * The items that a source has emitted and that have not been sent, in order. One thread at a time
 * adds, and the loop takes. Items that the loop adds itself cost no atomic instruction.
 */
final class ItemQueue<T> {
  /** The loop's alone. Its items are older than any in {@link #shared}. */
  private final Queue<T> own = new ArrayDeque<>(0);

  private final Queue<T> shared = new ConcurrentLinkedQueue<>();

  /** Any thread. */
  void add(T item) {
    shared.add(item);
  }

  void addOnLoop(T item) {
    (shared.isEmpty() ? own : shared).add(item);
  }

  @Nullable T poll() {
    T item = own.poll();
    return item != null ? item : shared.poll();
  }

  boolean isEmpty() {
    return own.isEmpty() && shared.isEmpty();
  }

  void clear() {
    own.clear();
    shared.clear();
  }
}
