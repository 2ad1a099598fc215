package io.ringcall.testkit;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The calls that have reached a scripted device, and how many the test has taken. Thread-safe. */
final class ReceivedCalls {
  private final List<ScriptedCall> calls = new ArrayList<>();
  private int taken;

  synchronized void add(ScriptedCall call) {
    calls.add(call);
    notifyAll();
  }

  synchronized List<ScriptedCall> all() {
    return List.copyOf(calls);
  }

  /** The oldest call not yet taken, or null if none comes within this much real time. */
  synchronized @Nullable ScriptedCall take(Duration patience) {
    long deadlineNanos = System.nanoTime() + patience.toNanos();
    try {
      while (taken == calls.size() && deadlineNanos - System.nanoTime() > 0) {
        TimeUnit.NANOSECONDS.timedWait(this, deadlineNanos - System.nanoTime());
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    return taken == calls.size() ? null : calls.get(taken++);
  }
}
