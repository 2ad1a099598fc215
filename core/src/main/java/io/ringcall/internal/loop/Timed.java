package io.ringcall.internal.loop;

import org.jspecify.annotations.Nullable;

/** A call as a node of a {@link DeadlineQueue}, so that it needs no timer object of its own. */
public abstract class Timed<T extends Timed<T>> {
  /** A deadline that never passes. */
  public static final long NO_DEADLINE = Long.MIN_VALUE;

  /** By the loop's clock. Changed only while the node is in no queue, or through the queue. */
  public long deadlineNanos;

  @Nullable DeadlineQueue<T> queue;
  @Nullable T previous;
  @Nullable T next;

  public final boolean hasDeadline() {
    return deadlineNanos != NO_DEADLINE;
  }

  public final long nanosLeftAt(long nowNanos) {
    return hasDeadline() ? deadlineNanos - nowNanos : Long.MAX_VALUE;
  }

  /** Returns false if it was in no queue. */
  @SuppressWarnings("unchecked") // A node is its own T.
  public final boolean unlink() {
    return queue != null && queue.remove((T) this);
  }

  /** The node behind this one in its queue. */
  public final @Nullable T next() {
    return next;
  }
}
