package io.ringcall.internal.flow;

import io.ringcall.internal.dialect.Outbox;
import io.ringcall.internal.wire.NativeFrame;
import io.ringcall.internal.wire.WireException;

/**
 * The bytes of large messages that a caller may send without asking first, which saves each a round
 * trip. The service grants more as large messages come, while its budget has memory to spare, and
 * the caller gives back what it has stopped using. This is the service's side, and {@link
 * UploadCredit} the caller's. Owned by the loop.
 */
public final class UploadWindow {
  private static final int TOP_UPS_PER_WINDOW = 4;

  private final Outbox outbox;
  private final MemoryBudget budget;

  /** The bytes that have been granted and not yet spent. */
  private long open;

  /** The size that the traffic so far has earned. */
  private long earned;

  UploadWindow(Outbox outbox, MemoryBudget budget) {
    this.outbox = outbox;
    this.budget = budget;
  }

  /** The caller has given bytes back. */
  public void onGivenBack(long bytes) {
    setOpen(Math.max(0, open - bytes));
    setEarned(open);
  }

  /** A message has been announced as paid for from the window, whether or not it will be read. */
  public void onSpent(long length) {
    if (length > open) {
      throw new WireException(
          "a message of %d bytes exceeds the %d of the upload window".formatted(length, open));
    }
    setOpen(open - length);
  }

  /** The service is refusing large messages, so the caller should ask before it sends one. */
  public void shrink() {
    setEarned(0);
  }

  /** A large message has arrived, so more are likely. */
  void topUp(int length) {
    setEarned(earned + length);
    long fairShare = budget.limit / 2 / Math.max(1, budget.uploadWindowHolders.get());
    setEarned(Math.min(earned, fairShare));
    long more = Math.min(earned - open, budget.uploadWindows.roomFor(1));
    if (more >= Math.max(length, earned / TOP_UPS_PER_WINDOW)
        && !outbox.isFull()
        && budget.claims.hasSpare(open + more)) {
      setOpen(open + more);
      outbox.signal(NativeFrame.WINDOW, 0, 0, more);
    }
  }

  /** The connection has ended. */
  void close() {
    onGivenBack(open);
  }

  private void setOpen(long bytes) {
    budget.uploadWindows.add(bytes - open);
    open = bytes;
  }

  private void setEarned(long bytes) {
    budget.uploadWindowHolders.addAndGet(Long.signum(bytes) - Long.signum(earned));
    earned = bytes;
  }
}
