package io.ringcall.internal.flow;

import java.util.concurrent.atomic.AtomicLong;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Books the items that one stream has asked of its source and not yet sent, by the size that its
 * function's items have lately had. They are booked when they are asked for, so that a stream for
 * which there is no memory waits. A source that then stays quiet loses its booking, which would
 * keep others waiting, and its items are booked as they come. Owned by the loop, unless a method
 * says not.
 */
final class ItemsAhead {
  /** Streams of items up to this size may always ask for {@link ItemSender#MIN_ITEMS_AHEAD}. */
  private static final int SMALL_ITEM_BYTES = 2048;

  /** Beyond that many items, one stream takes no more than this part of the memory that is left. */
  private static final int STREAMS_TO_SHARE_ROOM = 16;

  private final MemoryBudget budget;
  private final ExpectedSizes.Estimate estimate;
  private final Allowance own;
  private final Allowance shared;
  private final Runnable wake;

  /** The bytes of items that came with no booking. Any thread adds to it. */
  private final AtomicLong unbookedBytes = new AtomicLong();

  /** The bytes booked for all that has been asked for, or 0. */
  private volatile long bookedBytes;

  private boolean usedSinceLastSweep;
  private @Nullable Allowance waitingFor;

  /** {@code wake} runs on any thread, when {@link #book} may give more. */
  ItemsAhead(MemoryAccount account, int functionId, Runnable wake) {
    this.budget = account.budget;
    this.estimate = budget.itemSizes.follow(functionId);
    this.own = account.ahead;
    this.shared = budget.ahead;
    this.wake = wake;
  }

  /** The size to expect of the next item, or 0 before the function's first. Any thread. */
  int expectedBytes() {
    return estimate.bytes;
  }

  /** Any thread. */
  void observe(long length) {
    estimate.observe((int) Math.min(Math.max(1, length), Integer.MAX_VALUE));
  }

  /** Returns how many of {@code wanted} more items may be asked for, beside {@code asked}. */
  int book(int wanted, int asked) {
    int each = expectedBytes();
    if (each == 0) {
      return wanted;
    }
    // One in the shared line has had its turn in its own. Were it sent back there, the heads of the
    // two lines could change places for ever.
    long ownRoom = waitingFor == shared || own.line.isTurnOf(wake) ? own.roomFor(each) : 0;
    long sharedRoom = shared.line.isTurnOf(wake) ? shared.roomFor(each) : 0;
    long atLeast = each <= SMALL_ITEM_BYTES ? ItemSender.MIN_ITEMS_AHEAD - asked : 0;
    long room = Math.min(ownRoom, sharedRoom);
    long share = Math.max(ItemSender.MIN_ITEMS_AHEAD, room / STREAMS_TO_SHARE_ROOM) - asked;
    int count = (int) Math.min(wanted, Math.max(atLeast, Math.min(room, share)));
    if (count > 0) {
      setBooked((long) (asked + count) * each);
      usedSinceLastSweep = true;
    }
    waitFor(count > 0 || asked > 0 ? null : ownRoom == 0 ? own : shared);
    return count;
  }

  /** The stream cannot use memory now, so it must not keep others waiting. */
  void stopWaiting() {
    waitFor(null);
  }

  /** Frees what has been sent. {@code asked} items are still to come or are queued. */
  void settle(int asked, boolean anyQueued) {
    usedSinceLastSweep = true;
    setBooked(Math.min(bookedBytes, (long) asked * expectedBytes()));
    if (!anyQueued) {
      freeUnbooked();
    }
  }

  /** Books an item as it comes, if need be. Returns false if it is too much. Any thread. */
  <T> boolean admit(T item, ToLongFunction<T> measure) {
    if (hasBooking()) {
      return true;
    }
    int identity = System.identityHashCode(item);
    if (identity == estimate.lastItem) {
      return true;
    }
    estimate.lastItem = identity;
    // A stream must not fail for what an earlier item took, such as a snapshot before its updates.
    int expected = expectedBytes();
    long bytes = expected <= SMALL_ITEM_BYTES ? expected : measure.applyAsLong(item);
    unbookedBytes.addAndGet(bytes);
    shared.add(bytes);
    return bytes <= SMALL_ITEM_BYTES || shared.used() <= 2 * budget.limit;
  }

  /** Explains why {@link #admit} refused. */
  String describeLimit() {
    return "streams' sources have emitted over %d bytes that cannot be sent yet (twice message-budget)"
        .formatted(2 * budget.limit);
  }

  /** Any thread. */
  void freeUnbooked() {
    if (unbookedBytes.get() > 0) {
      shared.add(-unbookedBytes.getAndSet(0));
    }
  }

  /** Takes the booking away if nothing has happened since the last time. */
  void sweep(boolean anyQueued) {
    if (!usedSinceLastSweep && !anyQueued) {
      setBooked(0);
    }
    usedSinceLastSweep = false;
  }

  boolean hasBooking() {
    return bookedBytes > 0;
  }

  void close() {
    stopWaiting();
    setBooked(0);
    freeUnbooked();
  }

  private void setBooked(long bytes) {
    long change = bytes - bookedBytes;
    if (change != 0) {
      bookedBytes = bytes;
      own.add(change);
      shared.add(change);
    }
  }

  private void waitFor(@Nullable Allowance allowance) {
    if (waitingFor != allowance) {
      if (waitingFor != null) {
        waitingFor.line.leave(wake);
      }
      waitingFor = allowance;
      if (allowance != null) {
        allowance.line.join(wake);
      }
    }
  }
}
