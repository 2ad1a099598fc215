package io.ringcall.server;

import io.ringcall.internal.Shedder;
import io.ringcall.internal.loop.Chore;
import io.ringcall.internal.wire.Status;
import java.util.Collection;
import java.util.function.BooleanSupplier;

/**
 * Paces one connection's waiting requests, in either dialect. Once slow handlers have spent the
 * turn, the rest start one at a time, in turn with other connections', and what the loop cannot
 * keep up with is shed. Owned by the loop.
 */
final class LoopQueue {
  private final CallRunner runner;
  private final Collection<? extends ServedCall> waiting;
  private final BooleanSupplier startNext;
  private final Chore chore;
  private final Shedder shedder = new Shedder();
  private boolean awaitsTurn;

  /**
   * Paces a queue that its owner keeps.
   *
   * @param waiting oldest first. An aborted call leaves it
   * @param startNext deals with one request, and returns false if none can start
   */
  LoopQueue(
      CallRunner runner, Collection<? extends ServedCall> waiting, BooleanSupplier startNext) {
    this.runner = runner;
    this.waiting = waiting;
    this.startNext = startNext;
    this.chore = runner.loop.newChore(this::step);
  }

  /** Whether a new request may start at once, as far as time goes. */
  boolean isOpen(long nowNanos) {
    return waiting.isEmpty() && !runner.loop.turn().isSpentAt(nowNanos);
  }

  void onQueued(ServedCall call) {
    long now = runner.loop.nanoTime();
    shedder.onQueued(now, waiting.size(), call.nanosLeftAt(now));
    shed();
  }

  /** The oldest has left the queue to run. */
  void onServed() {
    shedder.onServed(runner.loop.nanoTime(), waiting.size());
  }

  /** Starts what can start in this turn, and leaves the rest to later ones. */
  void startSome() {
    while (!awaitsTurn) {
      if (runner.loop.turn().isSpentAt(runner.loop.nanoTime())) {
        chore.schedule();
        awaitsTurn = true;
      } else if (!startNext.getAsBoolean()) {
        return;
      }
    }
  }

  private boolean step() {
    shed();
    awaitsTurn = startNext.getAsBoolean();
    return awaitsTurn;
  }

  // Requests that wait for memory instead are no sign of overload.
  private void shed() {
    long now = runner.loop.nanoTime();
    while (awaitsTurn && !waiting.isEmpty()) {
      ServedCall oldest = waiting.iterator().next();
      if (!shedder.shedsOldest(now, waiting.size(), oldest.nanosLeftAt(now), 1)) {
        return;
      }
      runner.abort(
          oldest, Status.OVERLOADED, shedder.explain("a turn on the service's loop (loops)"));
    }
  }
}
