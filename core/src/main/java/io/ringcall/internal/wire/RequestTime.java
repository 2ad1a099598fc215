package io.ringcall.internal.wire;

/**
 * The {@code extra} word of a request. Its low half is the time left; its high half is the sender's
 * monotonic clock in microseconds, which wraps. HELLO and PING carry only the high half.
 */
public final class RequestTime {
  private static final long MAX_LEFT = 0xFFFF_FFFFL;
  private static final long MICRO = 1_000;
  private static final long MILLI = 1_000_000;

  private RequestTime() {}

  public static int micros(long nanoTime) {
    return (int) (nanoTime / MICRO);
  }

  public static long stamp(long nowNanos) {
    return (long) micros(nowNanos) << 32;
  }

  /** {@link NativeFrame#FLAG_MILLIS} if microseconds would not fit, else 0. */
  public static int flags(long leftNanos) {
    return leftNanos > MAX_LEFT * MICRO ? NativeFrame.FLAG_MILLIS : 0;
  }

  /** Rounds up, so that the service never gives up before the caller. */
  public static long pack(long nowNanos, long leftNanos) {
    long left =
        flags(leftNanos) == 0 ? (leftNanos + MICRO - 1) / MICRO : (leftNanos + MILLI - 1) / MILLI;
    return stamp(nowNanos) | Math.min(left, MAX_LEFT);
  }

  public static long leftNanos(long extra, int flags) {
    return (extra & MAX_LEFT) * ((flags & NativeFrame.FLAG_MILLIS) == 0 ? MICRO : MILLI);
  }

  public static int sentMicros(long extra) {
    return (int) (extra >>> 32);
  }
}
