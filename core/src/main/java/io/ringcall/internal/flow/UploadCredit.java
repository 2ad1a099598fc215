package io.ringcall.internal.flow;

import io.ringcall.internal.dialect.Outbox;
import io.ringcall.internal.wire.NativeFrame;

/** The caller's side of an {@link UploadWindow}. Owned by the loop. */
public final class UploadCredit {
  private final Outbox outbox;

  /** The bytes that have been granted and not yet spent. */
  private long open;

  /** The bytes of large messages since the last heartbeat, in the window or not. */
  private long usedSinceLastBeat;

  UploadCredit(Outbox outbox) {
    this.outbox = outbox;
  }

  /** The service has granted more. */
  public void onGranted(long bytes) {
    open = Demand.add(open, bytes);
  }

  /** Takes a message's length from the window, if that is open so far. */
  boolean trySpend(int length) {
    usedSinceLastBeat += length;
    if (length > open) {
      return false;
    }
    open -= length;
    return true;
  }

  /** At each heartbeat. */
  void giveBackUnused() {
    long unused = open - usedSinceLastBeat;
    usedSinceLastBeat = 0;
    if (unused > 0) {
      open -= unused;
      outbox.signal(NativeFrame.WINDOW, 0, 0, unused);
    }
  }
}
