package io.ringcall.internal.flow;

/**
 * One connection's part of a {@link MemoryBudget}'s backlog. It has a soft limit, past which no
 * more work starts, and a hard one, past which what does not fit is refused. Owned by the loop.
 */
public final class MemoryAccount {
  private static final int CONNECTIONS_TO_FILL_BUDGET = 4;

  final MemoryBudget budget;
  private long unsentBytes;
  private long heldBytes;

  MemoryAccount(MemoryBudget budget) {
    this.budget = budget;
  }

  public boolean hasUnsent() {
    return unsentBytes > 0;
  }

  /** The soft limit: whether work may start that would add to what is unsent. */
  public boolean allowsMore() {
    return unsentBytes == 0
        || (unsentBytes <= budget.limit / CONNECTIONS_TO_FILL_BUDGET
            && budget.backlog.get() <= budget.limit);
  }

  /** The hard limit, for something that is to be sent. What is held does not count against it. */
  public boolean hasRoomToSend(long bytes) {
    return hasRoom(bytes, unsentBytes);
  }

  /** The hard limit, for something that has arrived. */
  public boolean hasRoomToHold(long bytes) {
    return hasRoom(bytes, unsentBytes + heldBytes);
  }

  /** Books what has arrived and must wait, or with a negative number frees it. */
  public void addHeld(long change) {
    heldBytes += change;
    budget.backlog.addAndGet(change);
  }

  /** Explains a refusal at the hard limit. */
  public String describeLimit() {
    return "the service holds %d bytes that callers have not read, of at most %d (twice its message-budget), and three quarters of that for one caller"
        .formatted(budget.backlog.get(), 2 * budget.limit);
  }

  void addUnsent(long change) {
    unsentBytes += change;
    budget.backlog.addAndGet(change);
  }

  // One connection always leaves a quarter of the hard limit to the others.
  private boolean hasRoom(long bytes, long own) {
    long hardLimit = 2 * budget.limit;
    return budget.backlog.get() + bytes <= hardLimit && own + bytes <= hardLimit - hardLimit / 4;
  }
}
