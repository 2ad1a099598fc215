package io.ringcall.server;

import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Sheds load that queues inside reactive handlers, such as for a pool of connections, where only
 * deadlines show it. A queue makes answers come later and later, until most calls run out of time.
 * A long poll also runs out of time, but its answers are as often early as late. After the first
 * pattern, the number that one caller may have running is halved. Answers raise it again, and it is
 * lifted once it has not been needed for a second, or if even the lowest brings no answers. Owned
 * by the loop.
 */
final class ConcurrencyLimits {
  private static final int MIN_LIMIT = 4;
  private static final int MIN_LATE_CALLS = 16;
  private static final int LATE_ANSWERS_IN_A_ROW = 8;
  private static final long MIN_ROUND_NANOS = TimeUnit.MILLISECONDS.toNanos(400);
  // A caller's cancel at its own deadline may come just before the deadline here.
  private static final long ALMOST_LATE_NANOS = TimeUnit.MILLISECONDS.toNanos(2);
  private static final long PROBE_NANOS = TimeUnit.MILLISECONDS.toNanos(250);
  private static final long CALM_NANOS = TimeUnit.SECONDS.toNanos(1);

  private final LongSupplier clock;
  private final Map<Integer, Limit> troubled = new HashMap<>(0);

  // These go by the low bits of a function's id, so that a healthy one needs no look-up.
  private final long[] mostNanosLeft = new long[Long.SIZE];
  private final byte[] lateAnswersInARow = new byte[Long.SIZE];
  private long maybeTroubled;

  /** {@code clock} is read for every answer, so it must be cheap, and may lag by a turn. */
  ConcurrencyLimits(LongSupplier clock) {
    this.clock = clock;
  }

  /** Returns false if the call must not start. */
  boolean admit(int function, ServedCall call) {
    Limit limit = limitOf(function);
    return limit == null || limit.admit(call, clock.getAsLong());
  }

  void onAnswered(int function, ServedCall call) {
    int at = function & (Long.SIZE - 1);
    long nanosLeft = call.nanosLeftAt(clock.getAsLong());
    mostNanosLeft[at] = Math.max(mostNanosLeft[at], nanosLeft);
    boolean wasLate = nanosLeft < mostNanosLeft[at] / 2;
    lateAnswersInARow[at] =
        (byte) (wasLate ? Math.min(lateAnswersInARow[at] + 1, LATE_ANSWERS_IN_A_ROW) : 0);
    Limit limit = limitOf(function);
    if (limit != null) {
      limit.onAnswered(call, clock.getAsLong());
    }
  }

  /** The call was cancelled, ran out of time or failed. */
  void onAborted(int function, ServedCall call) {
    long now = clock.getAsLong();
    boolean late = call.nanosLeftAt(now) < ALMOST_LATE_NANOS;
    Limit limit = limitOf(function);
    boolean queues = lateAnswersInARow[function & (Long.SIZE - 1)] == LATE_ANSWERS_IN_A_ROW;
    if (late && (queues || (limit != null && limit.everCut))) {
      maybeTroubled |= 1L << function;
      if (!troubled.computeIfAbsent(function, id -> new Limit(now)).onLate(call, now)) {
        troubled.remove(function);
        lateAnswersInARow[function & (Long.SIZE - 1)] = 0;
      }
    } else if (limit != null) {
      limit.running.remove(call);
    }
  }

  private @Nullable Limit limitOf(int function) {
    if ((maybeTroubled & 1L << function) == 0) {
      return null;
    }
    Limit limit = troubled.get(function);
    if (limit != null && clock.getAsLong() - limit.neededNanos <= CALM_NANOS) {
      return limit;
    }
    troubled.remove(function);
    maybeTroubled = 0;
    troubled.keySet().forEach(other -> maybeTroubled |= 1L << other);
    return null;
  }

  /** One function's limit. It counts the calls that have started since the trouble did. */
  private static final class Limit {
    final Map<ServedCall, Long> running = new HashMap<>();
    long neededNanos;

    private double max = Integer.MAX_VALUE;
    private long quickestNanos = Long.MAX_VALUE;
    private long admittedNanos;
    private long cutNanos;
    private boolean everCut;
    private boolean everAnswered;
    private long roundNanos;
    private int late;
    private int inTime;

    Limit(long now) {
      roundNanos = now;
    }

    // A probe now and then finds a recovery, while the calls that hang still hold the places.
    boolean admit(ServedCall call, long now) {
      if (running.size() >= max) {
        neededNanos = now;
        if (now - admittedNanos < PROBE_NANOS) {
          return false;
        }
      }
      admittedNanos = now;
      running.put(call, now);
      return true;
    }

    void onAnswered(ServedCall call, long now) {
      Long started = running.remove(call);
      if (counts(started)) {
        inTime++;
      }
      if (started == null) {
        return;
      }
      everAnswered = true;
      long tookNanos = now - started;
      quickestNanos = Math.min(quickestNanos, tookNanos);
      if (tookNanos < (call.deadlineNanos - started) / 4) {
        max++;
      } else if (tookNanos <= quickestNanos + quickestNanos / 8) {
        // It is slow, but not for having queued.
        max += 1.0 / 8;
      }
    }

    /** Returns false if the calls are late for some other reason than their number. */
    boolean onLate(ServedCall call, long now) {
      neededNanos = now;
      if (!counts(running.remove(call))
          || ++late < Math.min(MIN_LATE_CALLS, max / 2)
          || now - roundNanos < MIN_ROUND_NANOS) {
        return true;
      }
      if (max == MIN_LIMIT && !everAnswered) {
        return false;
      }
      // A limit that is only just too high wastes much of the work, but not most of it.
      boolean tooMany = late > (everCut ? inTime / 8 : inTime);
      if (tooMany && running.size() >= Math.min(2 * MIN_LIMIT, max / 2)) {
        max = Math.max(MIN_LIMIT, Math.min(max, running.size()) / 2);
        cutNanos = now;
        everCut = true;
      }
      roundNanos = now;
      late = 0;
      inTime = 0;
      return true;
    }

    // A call that started before the last cut says nothing about the limit since.
    private boolean counts(@Nullable Long startedNanos) {
      return !everCut || (startedNanos != null && startedNanos - cutNanos >= 0);
    }
  }
}
