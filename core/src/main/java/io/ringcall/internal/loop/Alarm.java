package io.ringcall.internal.loop;

/** A reusable timer. Owned by the loop: only its thread may set or cancel it. */
public final class Alarm {
  static final int NOT_SET = -1;

  final Runnable task;
  long deadlineNanos;
  long sequence;
  int heapIndex = NOT_SET;

  private final EventLoop loop;
  private final AlarmHeap heap;

  Alarm(EventLoop loop, AlarmHeap heap, Runnable task) {
    this.loop = loop;
    this.heap = heap;
    this.task = task;
  }

  /** Runs the task once the loop's clock reaches the deadline, replacing any earlier setting. */
  public void setAt(long deadlineNanos) {
    cancel();
    this.deadlineNanos = deadlineNanos;
    heap.add(this);
  }

  public void setAfter(long delayNanos) {
    setAt(loop.nanoTime() + delayNanos);
  }

  /** Moves the alarm forward if it is unset or set for later. One comparison when it is not. */
  public void setNoLaterThan(long deadlineNanos) {
    if (heapIndex == NOT_SET || deadlineNanos - this.deadlineNanos < 0) {
      setAt(deadlineNanos);
    }
  }

  public void cancel() {
    assert loop.inLoop();
    if (heapIndex != NOT_SET) {
      heap.remove(this);
    }
  }
}
