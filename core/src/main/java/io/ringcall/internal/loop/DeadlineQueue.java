package io.ringcall.internal.loop;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A first-in first-out queue of calls that also watches their deadlines. Adding and removing take
 * constant time and allocate nothing: one alarm waits for the earliest deadline ever added, and the
 * queue is searched only when it rings. Calls mostly end in time, so that is rare. Owned by the
 * loop.
 */
public final class DeadlineQueue<T extends Timed<T>> {
  // Keeps searching to a small share of the loop's time when many calls expire one by one.
  private static final long PAUSE_NANOS_PER_NODE = 100;

  private final EventLoop loop;
  private final Alarm alarm;
  private final Consumer<T> onExpired;
  private @Nullable T head;
  private @Nullable T tail;
  private int size;

  /** {@code onExpired} must remove the node or give it a later deadline. */
  public DeadlineQueue(EventLoop loop, Consumer<T> onExpired) {
    this.loop = loop;
    this.alarm = loop.newAlarm(this::expire);
    this.onExpired = onExpired;
  }

  public boolean isEmpty() {
    return size == 0;
  }

  public int size() {
    return size;
  }

  public @Nullable T first() {
    return head;
  }

  public boolean contains(T node) {
    return node.queue == this;
  }

  public void add(T node) {
    addBefore(node, null);
  }

  /** Adds in front of {@code successor}, or at the end if that is null. */
  public void addBefore(T node, @Nullable T successor) {
    T predecessor = successor == null ? tail : successor.previous;
    node.queue = this;
    node.previous = predecessor;
    node.next = successor;
    link(predecessor, node, node, successor);
    size++;
    if (node.hasDeadline()) {
      alarm.setNoLaterThan(node.deadlineNanos);
    }
  }

  /** Returns false if the node is not in this queue. */
  public boolean remove(T node) {
    if (node.queue != this) {
      return false;
    }
    link(node.previous, node.next, node.previous, node.next);
    node.queue = null;
    node.previous = null;
    node.next = null;
    size--;
    return true;
  }

  public void setDeadline(T node, long deadlineNanos) {
    node.deadlineNanos = deadlineNanos;
    alarm.setNoLaterThan(deadlineNanos);
  }

  /** A copy, for walking the queue while users' code changes it. */
  public List<T> toList() {
    List<T> nodes = new ArrayList<>(size);
    for (T node = head; node != null; node = node.next) {
      nodes.add(node);
    }
    return nodes;
  }

  /** Empties the queue and unsets its alarm, which would otherwise keep the owner reachable. */
  public List<T> clear() {
    List<T> nodes = toList();
    nodes.forEach(this::remove);
    alarm.cancel();
    return nodes;
  }

  private void link(
      @Nullable T left, @Nullable T afterLeft, @Nullable T beforeRight, @Nullable T right) {
    if (left == null) {
      head = afterLeft;
    } else {
      left.next = afterLeft;
    }
    if (right == null) {
      tail = beforeRight;
    } else {
      right.previous = beforeRight;
    }
  }

  private void expire() {
    long now = loop.nanoTime();
    long leastLeft = Long.MAX_VALUE;
    List<T> expired = new ArrayList<>(0);
    for (T node = head; node != null; node = node.next) {
      long left = node.nanosLeftAt(now);
      if (left <= 0) {
        expired.add(node);
      } else {
        leastLeft = Math.min(leastLeft, left);
      }
    }
    if (leastLeft != Long.MAX_VALUE) {
      alarm.setAt(now + Math.max(leastLeft, size * PAUSE_NANOS_PER_NODE));
    }
    for (T node : expired) {
      if (contains(node)) {
        onExpired.accept(node);
      }
      if (loop.turn().isSpent() && !isEmpty()) {
        // Slow subscribers have had their share. The rest is found again in the next turn.
        alarm.setAt(now + 1);
        return;
      }
    }
  }
}
