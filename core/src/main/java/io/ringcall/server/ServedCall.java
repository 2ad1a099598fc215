package io.ringcall.server;

import io.ringcall.internal.loop.Timed;

/** A request that has arrived and is not yet answered. Owned by the loop. */
abstract class ServedCall extends Timed<ServedCall> {
  final Ticket ticket;

  ServedCall(Ticket ticket, long deadlineNanos) {
    this.ticket = ticket;
    this.deadlineNanos = deadlineNanos;
  }

  abstract boolean hasStarted();

  abstract boolean isStream();

  /** Whether it is owed a run even if its caller has gone, having been told that it was sent. */
  abstract boolean outlivesCaller();

  /** Stops the work and frees what it holds. Somebody else answers. */
  abstract void abort();

  /** The caller of a stream wants more. */
  void credit(long items, long bytes) {}
}
