package io.ringcall.internal.replica;

/**
 * How one replica's recent calls ended, and what {@link Outliers} has made of that. It outlasts the
 * replica's connections. Owned by the loop.
 */
final class Health {
  enum Standing {
    GOOD,
    /** It answers with more errors than the others, so it gets no more than an equal share. */
    RATIONED,
    EJECTED,
    /** Ejected, and the next call may go to it. */
    DUE_FOR_PROBE,
    /** Ejected, and its next outcome decides. */
    PROBED
  }

  /** The counts are halved at this many calls, so old outcomes fade without a clock. */
  private static final int WINDOW = 128;

  Standing standing = Standing.GOOD;

  // A new record is half a window of successes, so that a few early errors prove nothing.
  int calls = WINDOW / 2;

  /** Every failure, the application's own included. */
  int errors;

  /** The failures that the replica is to blame for. */
  int faults;

  /** The latest outcomes that were all faults, or all not. One of the two is zero. */
  long faultsInARow;

  long answersInARow;

  /** The number of the device's call that it last took. */
  long lastTurn;

  /** The ejections and failed probes since it was last well for long. */
  int strikes;

  long earliestProbeNanos;
  long probeAtNanos;
  long reinstatedNanos;

  void countAnswer() {
    answersInARow++;
    faultsInARow = 0;
    countCall();
  }

  void countFault() {
    errors++;
    faults++;
    faultsInARow++;
    answersInARow = 0;
    countCall();
  }

  private void countCall() {
    if (++calls == WINDOW) {
      calls /= 2;
      errors /= 2;
      faults /= 2;
    }
  }

  void reinstate(long nowNanos) {
    standing = Standing.GOOD;
    calls = WINDOW / 2;
    errors = 0;
    faults = 0;
    faultsInARow = 0;
    reinstatedNanos = nowNanos;
  }

  boolean isEjected() {
    return standing != Standing.GOOD && standing != Standing.RATIONED;
  }

  double errorRate() {
    return (double) errors / calls;
  }

  double faultRate() {
    return (double) faults / calls;
  }
}
