package io.ringcall.internal.flow;

import io.ringcall.internal.dialect.HeldFrames;
import io.ringcall.internal.wire.NativeFrame;

/**
 * One connection's part of a {@link MemoryBudget}. It has a soft limit, past which no more work
 * starts, and a hard one, past which what cannot wait is refused. <em>Bulk</em> messages, those of
 * over 64 KiB, have a soft limit of their own, so that they hold up no smaller ones. Owned by the
 * loop.
 */
public final class MemoryAccount implements HeldFrames.Ledger {
  private static final int CONNECTIONS_TO_FILL_BUDGET = 4;

  public final MemoryBudget budget;

  /** This connection's share of the budget's column of that name. */
  final Allowance ahead;

  private long unsentBytes;
  private long unsentBulkBytes;
  private long heldBytes;

  public MemoryAccount(MemoryBudget budget) {
    this.budget = budget;
    this.ahead = new Allowance(budget.limit / 2);
  }

  public static boolean isBulk(long length) {
    return length > NativeFrame.EAGER_LIMIT;
  }

  public boolean hasUnsent() {
    return unsentBytes > 0;
  }

  /** The soft limit: whether this connection may add a message, bulk or not, to what is unsent. */
  public boolean allowsMore(boolean bulk) {
    long own = bulk ? unsentBytes : unsentBytes - unsentBulkBytes;
    return own == 0
        || (own < budget.limit / CONNECTIONS_TO_FILL_BUDGET
            && budget.unsent.used() <= (bulk ? budget.limit : hardLimit()));
  }

  /** The hard limit, for something that is to be sent. */
  public boolean hasRoomToSend(long bytes) {
    return hasRoom(budget.unsent.used() + bytes, unsentBytes + bytes, hardLimit());
  }

  /** The hard limit, for something that has arrived or been made, and must wait. */
  public boolean hasRoomToHold(long bytes) {
    return hasRoom(budget.held.get() + bytes, heldBytes + bytes, budget.limit);
  }

  // Frames can do without, so they leave half to what would otherwise be refused.
  @Override
  public boolean hasRoomForFrames() {
    return budget.held.get() <= budget.limit / 2;
  }

  public boolean holdsAny() {
    return heldBytes > 0;
  }

  /** Books what must wait, or with a negative number frees it. */
  @Override
  public void addHeld(long change) {
    heldBytes += change;
    budget.held.addAndGet(change);
  }

  /** Explains a refusal at a hard limit. */
  public String describeLimit() {
    return "the service holds %d bytes that callers have not read and %d that wait behind them, of at most %d and %d (from its message-budget), and three quarters of each for one caller"
        .formatted(budget.unsent.used(), budget.held.get(), hardLimit(), budget.limit);
  }

  /** Whether all connections together leave room for a message. Bulk leaves some to the rest. */
  boolean budgetHasRoomFor(long length) {
    long limit = hardLimit() - (isBulk(length) ? budget.limit / CONNECTIONS_TO_FILL_BUDGET : 0);
    long used = budget.unsent.used();
    return used == 0 || used + length <= limit;
  }

  void addUnsent(long change, boolean bulk) {
    unsentBytes += change;
    unsentBulkBytes += bulk ? change : 0;
    budget.unsent.add(change);
  }

  private long hardLimit() {
    return 2 * budget.limit;
  }

  // One connection always leaves a quarter of a hard limit to the others.
  private static boolean hasRoom(long all, long own, long limit) {
    return all <= limit && own <= limit - limit / CONNECTIONS_TO_FILL_BUDGET;
  }
}
