package io.ringcall.internal.flow;

import java.util.LinkedHashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Those who wait for memory that others hold, in the order in which they came. Only the first is
 * woken, and it wakes the next by leaving. A member is the task that wakes it, which may run on any
 * thread and must only post to a loop. Thread-safe by a lock, which is taken only while somebody
 * waits.
 */
final class WaitingLine {
  private final Set<Runnable> members = new LinkedHashSet<>();
  private volatile @Nullable Runnable first;

  /** Whether nobody is ahead of this member, which need not be in the line. */
  boolean isTurnOf(Runnable member) {
    Runnable head = first;
    return head == null || head == member;
  }

  /** Harmless for one that is in the line, which keeps its place. */
  void join(Runnable member) {
    boolean leads;
    synchronized (this) {
      leads = members.add(member) && members.size() == 1;
      if (leads) {
        first = member;
      }
    }
    // Memory may have been freed since the member looked, when there was nobody to wake.
    if (leads) {
      member.run();
    }
  }

  /** Harmless for one that is not in the line. */
  void leave(Runnable member) {
    if (first == null) {
      return;
    }
    synchronized (this) {
      if (!members.remove(member) || first != member) {
        return;
      }
      first = members.isEmpty() ? null : members.iterator().next();
    }
    wakeFirst();
  }

  void wakeFirst() {
    Runnable head = first;
    if (head != null) {
      head.run();
    }
  }
}
