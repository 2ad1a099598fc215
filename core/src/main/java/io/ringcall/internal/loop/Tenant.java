package io.ringcall.internal.loop;

/** Something that lives on a loop, and must not be left half alive by its troubles. On the loop. */
public interface Tenant {
  /**
   * Memory ran out at an unknown point of the loop's work, and has come back. A connection cannot
   * tell what it has lost, so it ends.
   */
  default void onMemoryRanOut(Throwable cause) {}

  /**
   * The loop cannot go on, and its links will report nothing more. The tenant ends at once. After a
   * failure the newest is told first, so connections are told before their device or server.
   */
  void onLoopLost(Throwable cause);
}
