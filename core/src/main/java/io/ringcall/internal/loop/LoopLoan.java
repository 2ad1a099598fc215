package io.ringcall.internal.loop;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Lends a sleeping loop to a thread that is about to block for a call. That thread then sends the
 * call and reads its reply itself, where it would have woken the loop's thread and been woken by
 * it. While it has the loan it owns all that the loop does.
 *
 * <p>The loop's thread offers the loan as it goes to sleep, and recalls it as it wakes.
 */
public final class LoopLoan {
  private enum State {
    KEPT,
    OFFERED,
    TAKEN,
    /** The loop's thread has woken, and waits for the borrower to let go. */
    RECALLED
  }

  /** A borrower leaves its link's doorbell off, so a loop that was borrowed sleeps only so long. */
  private static final long NAP_NANOS = TimeUnit.MILLISECONDS.toNanos(20);

  private final EventLoop loop;
  private final AtomicReference<State> state = new AtomicReference<>(State.KEPT);

  // These belong to whichever thread has the loop. The lender is null if it never lends.
  private @Nullable Thread lender;
  private boolean borrowedSinceOffer;
  private boolean napping;
  private long alarmAtOfferNanos;
  private long visitsAtLastWaiter;
  private boolean wanted;

  LoopLoan(EventLoop loop) {
    this.loop = loop;
  }

  /** The loop's thread will lend. A borrower spins, so that must suit the loop's idle mode. */
  void allow(Thread thread) {
    lender = thread;
  }

  /** How long the loop's thread may sleep, where it would have slept for {@code nanos}. */
  long limitSleep(long nanos) {
    napping = borrowedSinceOffer;
    borrowedSinceOffer = false;
    return napping ? Math.min(nanos, NAP_NANOS) : nanos;
  }

  /** For a driver that is about to block, and touches no link until its {@link #recall}. */
  public void offer() {
    if (lender != null) {
      alarmAtOfferNanos = loop.nextAlarmNanos();
      loop.handTo(null);
      state.set(State.OFFERED);
    }
  }

  /** Waits for a borrower to let go, which it does within microseconds of running. */
  public void recall() {
    if (lender != null) {
      if (state.getAndUpdate(now -> now == State.TAKEN ? State.RECALLED : State.KEPT)
          == State.TAKEN) {
        while (state.get() != State.KEPT) {
          LockSupport.park(this);
        }
      }
      loop.handTo(lender);
    }
  }

  /** Any thread. If this gives true, that thread has the loop until its {@link #giveBack}. */
  public boolean tryTake() {
    if (state.get() != State.OFFERED || !state.compareAndSet(State.OFFERED, State.TAKEN)) {
      return false;
    }
    loop.handTo(Thread.currentThread());
    return true;
  }

  /** Pushes out what the borrower has sent. Returns false if more is left to send. */
  public boolean flush() {
    loop.flush();
    return !loop.hasWorkLeft();
  }

  public boolean isRecalled() {
    return state.get() == State.RECALLED;
  }

  /** {@code settled} is false if the borrower leaves anything for the loop's thread to do. */
  public void giveBack(boolean settled) {
    boolean maySleepOn =
        settled && napping && !loop.hasWorkLeft() && loop.nextAlarmNanos() == alarmAtOfferNanos;
    borrowedSinceOffer = true;
    visitsAtLastWaiter = loop.activity().visits();
    loop.turn().forgetRuns();
    loop.handTo(null);
    if (!state.compareAndSet(State.TAKEN, State.OFFERED)) {
      state.set(State.KEPT);
      LockSupport.unpark(lender);
    } else if (!maySleepOn) {
      loop.wake();
    }
  }

  /**
   * The loop's own thread has answered a thread that blocks. If it has done nothing else since the
   * last such answer, the next call is quicker if it finds the loop asleep.
   */
  public void onWaiterAnswered() {
    long visits = loop.activity().visits();
    wanted = Thread.currentThread() == lender && visits - visitsAtLastWaiter <= 1;
    visitsAtLastWaiter = visits;
  }

  /** Whether the loop should sleep now rather than spin. True once for each such answer. */
  boolean takeWish() {
    boolean wish = wanted;
    wanted = false;
    return wish;
  }
}
