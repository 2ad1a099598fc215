package io.ringcall.server;

import io.ringcall.internal.loop.Timed;
import org.jspecify.annotations.Nullable;

/** A request that has arrived and is not yet answered. Owned by the loop. */
abstract class ServedCall extends Timed<ServedCall> {
  final Responder responder;

  ServedCall(Responder responder, long deadlineNanos) {
    this.responder = responder;
    this.deadlineNanos = deadlineNanos;
  }

  /** Asked only while it is unanswered. */
  final boolean hasStarted() {
    return responder.state() != Responder.State.WAITING;
  }

  /** Whether it is owed a run even if its caller has gone, having been told that it was sent. */
  abstract boolean outlivesCaller();

  /** Stops the work and frees what it holds. Somebody else answers, with this status. */
  abstract void abort(int status);

  /** The caller of a stream wants more results. */
  void credit(long items, long bytes) {}

  /** The items that follow the request, once its handler has started; null if none do. */
  @Nullable ArgumentStream argumentStream() {
    return null;
  }
}
