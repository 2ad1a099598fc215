package io.ringcall.internal.loop;

import java.util.Queue;
import java.util.function.BooleanSupplier;

/**
 * A backlog that its loop works off a step at a time. The loop's chores take turns, so a long one
 * delays a short one by one step. Owned by the loop.
 */
public final class Chore {
  final Runnable run = this::run;

  private final Queue<Chore> line;
  private final BooleanSupplier step;
  private boolean inLine;

  Chore(Queue<Chore> line, BooleanSupplier step) {
    this.line = line;
    this.step = step;
  }

  /** Has the steps taken, from the end of this turn on, until one gives false. */
  public void schedule() {
    if (!inLine) {
      line.add(this);
      inLine = true;
    }
  }

  // A step that throws has not finished the backlog.
  private void run() {
    inLine = false;
    boolean more = true;
    try {
      more = step.getAsBoolean();
    } finally {
      if (more) {
        schedule();
      }
    }
  }
}
