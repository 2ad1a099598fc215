package io.ringcall.internal.wire;

/**
 * The {@code extra} word of a request flagged {@link NativeFrame#FLAG_DEADLINE}. Its low half is
 * the time left, as in {@link RequestTime}. Its high half is the first demand, and all ones if that
 * is unbounded.
 */
public final class StreamOpening {
  private static final long HALF = 0xFFFF_FFFFL;

  /** The greatest bounded demand that fits. */
  public static final long MAX_DEMAND = HALF - 1;

  private StreamOpening() {}

  public static long pack(long demand, long leftNanos) {
    return (Math.min(demand, HALF) << Integer.SIZE) | (RequestTime.pack(0, leftNanos) & HALF);
  }

  public static long demand(long extra) {
    long demand = extra >>> Integer.SIZE;
    return demand == HALF ? Long.MAX_VALUE : demand;
  }
}
