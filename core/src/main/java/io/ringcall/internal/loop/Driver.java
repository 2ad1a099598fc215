package io.ringcall.internal.loop;

import java.util.function.BooleanSupplier;

/** A transport's part of an event loop. All but {@link #wake} is called on the loop's thread. */
public interface Driver {
  /** Delivers a bounded amount of what has arrived, without blocking, and returns how much. */
  int poll();

  /**
   * How often a turn that has found nothing may {@link #repoll} before it reads the clock: about a
   * microsecond's worth. That pays only where a look costs less than the clock does.
   */
  default int repollsPerTurn() {
    return 0;
  }

  /** Like {@link #poll}, without the chores that once a turn is enough for. */
  default int repoll() {
    return poll();
  }

  /**
   * Blocks until {@link #poll} may have work, {@link #wake} is called, or the time is up. It may
   * return early. It delivers no frames: the loop counts this time as idle. A driver that is the
   * loop's {@link #host} may return at once, and do the waiting before the next step.
   *
   * @param timeoutNanos always positive
   */
  void await(long timeoutNanos);

  /** Whether {@link #await} offers the loop's {@link LoopLoan} for as long as it blocks. */
  default boolean lends() {
    return false;
  }

  /**
   * Ends the current {@link #await}, or the next one if none is in progress. Any thread may call
   * it, even while or after the driver closes.
   */
  void wake();

  /** Frees the driver's descriptors. Its links and listeners have closed by now. */
  void close();

  /** Hears of an error from anywhere in a turn, and returns whether it has dealt with it. */
  default boolean absorb(Throwable error) {
    return false;
  }

  /** Frees what it still can, in place of {@link #close}, when the loop cannot go on. */
  default void abandon() {
    close();
  }

  /**
   * Runs the whole life of the loop, by calling {@code step} until it gives false. The last step
   * closes this driver. If this ends any sooner, the loop is lost.
   */
  default void host(BooleanSupplier step) {
    while (step.getAsBoolean()) {
      // The condition does the work.
    }
  }
}
