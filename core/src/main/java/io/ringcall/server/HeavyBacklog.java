package io.ringcall.server;

import io.ringcall.internal.Shedder;
import io.ringcall.internal.flow.UploadWindow;
import io.ringcall.internal.wire.Status;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.Set;

/**
 * Sheds one connection's calls with bulk arguments or results, before they start. Whether such a
 * call waits for memory, for its pieces or for a turn, it counts as being in this one queue. Owned
 * by the loop.
 */
final class HeavyBacklog {
  private final CallRunner runner;
  private final UploadWindow uploadWindow;
  private final Set<ServedCall> waiting = new LinkedHashSet<>(0);
  private final Shedder shedder = new Shedder();

  HeavyBacklog(CallRunner runner, UploadWindow uploadWindow) {
    this.runner = runner;
    this.uploadWindow = uploadWindow;
  }

  /** Harmless if the call is already here. */
  void add(ServedCall call) {
    if (waiting.add(call)) {
      long now = runner.loop.nanoTime();
      shedder.onQueued(now, waiting.size(), call.nanosLeftAt(now));
    }
  }

  /**
   * Adds a call whose pieces are yet to come, or else refuses it and returns false. Under overload
   * the newest goes, since the link has carried the least of it.
   */
  boolean admit(ServedCall announced) {
    add(announced);
    if (sheds(announced, runner.unansweredCount())) {
      return false;
    }
    shedOld();
    return waiting.contains(announced);
  }

  void onStarting(ServedCall call) {
    if (waiting.remove(call)) {
      shedder.onServed(runner.loop.nanoTime(), waiting.size());
    }
  }

  void remove(ServedCall call) {
    waiting.remove(call);
  }

  // The oldest is spared, as its pieces may be arriving: on a full link none would ever be whole.
  void shedOld() {
    while (waiting.size() > 1) {
      Iterator<ServedCall> oldestFirst = waiting.iterator();
      oldestFirst.next();
      int started = runner.unansweredCount() - waiting.size();
      if (!sheds(oldestFirst.next(), started + 2)) {
        return;
      }
    }
  }

  /** The call would end after about {@code steps} others have. */
  private boolean sheds(ServedCall call, int steps) {
    long now = runner.loop.nanoTime();
    if (!shedder.shedsOldest(now, waiting.size(), call.nanosLeftAt(now), steps)) {
      return false;
    }
    uploadWindow.shrink();
    String what = "to start with a large message (the service's message-budget and loops)";
    runner.abort(call, Status.OVERLOADED, shedder.explain(what));
    return true;
  }
}
