package io.ringcall.internal.loop;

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
   * return early. It delivers no frames: the loop counts this time as idle.
   *
   * @param timeoutNanos always positive
   */
  void await(long timeoutNanos);

  /**
   * Ends the current {@link #await}, or the next one if none is in progress. Any thread may call
   * it, even while or after the driver closes.
   */
  void wake();

  /** Frees the driver's descriptors. Its links and listeners have closed by now. */
  void close();

  /** Runs the whole life of the loop, for a driver that needs thread state around it. */
  default void host(Runnable loop) {
    loop.run();
  }
}
