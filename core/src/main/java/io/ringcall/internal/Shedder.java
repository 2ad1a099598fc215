package io.ringcall.internal;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Decides when a queue of calls gives up its oldest, so that the rest can succeed. It hears only of
 * calls that have to wait, and learns from them how fast the queue moves.
 *
 * <p>A burst is served whole and in order, for as long as its deadlines allow. A queue is
 * <em>overloaded</em> once, for two windows in a row, calls have come faster than they left and it
 * has been too long for their deadlines, or full. It is then kept to a fifth of a second's work, or
 * to a quarter of the time that its calls have if that is less, until it has shed nothing for a
 * while.
 *
 * <p>Owned by whoever owns the queue, except for {@link #onFull}.
 */
public final class Shedder {
  private static final long WINDOW_NANOS = TimeUnit.MILLISECONDS.toNanos(400);
  private static final int MIN_SERVED_PER_WINDOW = 4;
  private static final int MIN_SERVED_PER_SHORT_WINDOW = 16;
  private static final int WINDOWS_TO_OVERLOAD = 2;
  private static final long OVERLOADED_DELAY_NANOS = TimeUnit.MILLISECONDS.toNanos(200);
  private static final long CALM_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

  private final AtomicInteger foundFull = new AtomicInteger();

  // The window, which counts only the time in which the queue was not empty.
  private long lastEventNanos;
  private long windowNanos;
  private int arrived;
  private int served;
  private double sumOfNanosLeft;
  private int shed;
  private int lengthAtStart;

  /** The time that calls have lately had left when they joined the queue. */
  private double usualNanosLeft;

  /** The time between two departures in the latest window, or zero. */
  private long latestStepNanos;

  /**
   * The lesser of that in the last two windows, so that one pause or outage is not taken for slow
   * service. Zero until two have ended.
   */
  private long stepNanos;

  private int badWindows;
  private boolean overloaded;
  private long lastShedNanos;
  private long lastEmptyNanos;

  /** A call has joined the queue, which now has {@code length}. */
  public void onQueued(long nowNanos, int length, long nanosLeft) {
    if (length == 1) {
      lastEventNanos = nowNanos;
      lastEmptyNanos = nowNanos;
      if (!isOverloaded(nowNanos)) {
        forget(nowNanos, 0);
      }
    }
    arrived++;
    sumOfNanosLeft += (double) nanosLeft;
  }

  /** What the queue has done so far, as during an outage, says nothing of what it will do. */
  public void forget(long nowNanos, int length) {
    lastEventNanos = nowNanos;
    stepNanos = 0;
    latestStepNanos = 0;
    badWindows = 0;
    overloaded = false;
    startWindow(length);
  }

  /** A call found no place in the queue. Any thread. */
  public void onFull() {
    foundFull.incrementAndGet();
  }

  /** A call has left the queue to run, and {@code length} remain. */
  public void onServed(long nowNanos, int length) {
    long gapNanos = nowNanos - lastEventNanos;
    lastEventNanos = nowNanos;
    if (latestStepNanos == 0 && served == 0 && gapNanos >= WINDOW_NANOS) {
      // A long first wait tells no rate, but lets the next window confirm that service is slow.
      latestStepNanos = gapNanos;
      return;
    }
    windowNanos += gapNanos;
    served++;
    // Calls that began together end together. A window that ended inside such a clump would count
    // the wait for all of it, and only a few of its calls.
    if (!isWindowFull() || 2 * gapNanos < windowNanos / served) {
      return;
    }
    stepNanos = Math.min(latestStepNanos, windowNanos / served);
    latestStepNanos = windowNanos / served;
    usualNanosLeft = arrived == 0 ? usualNanosLeft : sumOfNanosLeft / arrived;
    int refused = foundFull.get();
    // Calls that were cancelled while they waited are no sign of anything.
    int excess = length - lengthAtStart + shed + refused;
    double delayNanos = (double) length * latestStepNanos;
    boolean nearDeadlines = shed > 0 && delayNanos > usualNanosLeft / 4;
    boolean growing = excess > (nearDeadlines ? 0 : served / 8);
    boolean tooLong = refused > 0 || nearDeadlines || delayNanos > usualNanosLeft;
    badWindows = growing && tooLong ? badWindows + 1 : 0;
    if (badWindows >= WINDOWS_TO_OVERLOAD && !isOverloaded(nowNanos)) {
      overloaded = true;
      lastShedNanos = nowNanos;
    }
    startWindow(length);
  }

  /**
   * Whether the oldest call must be refused now. Ask again for the next.
   *
   * @param running how many calls have left the queue and not ended. Each lasts about that many
   *     steps, so a call with less time left would only take the place of one that can succeed
   */
  public boolean shedsOldest(long nowNanos, int length, long nanosLeft, int running) {
    if (stepNanos == 0 || length <= 1) {
      return false;
    }
    boolean tooLate = nanosLeft < stepNanos * Math.min(length, running + running / 4);
    double allowedNanos = Math.min((double) OVERLOADED_DELAY_NANOS, usualNanosLeft / 4);
    // Short of overload, service may only be warming up, so a call first has half of its time. The
    // same goes for a queue that was empty just now, whose service may have become quick again.
    boolean strict = isOverloaded(nowNanos) && nowNanos - lastEmptyNanos > allowedNanos;
    boolean sheds =
        strict
            ? tooLate || stepNanos * length > allowedNanos
            : tooLate && nanosLeft < usualNanosLeft / 2;
    if (sheds) {
      shed++;
      lastShedNanos = nowNanos;
    }
    return sheds;
  }

  /** The text of a refusal. {@code what} says what the call waited for, and names its option. */
  public String explain(String what) {
    return "shed without running: calls come faster than the %.0f a second that get %s"
        .formatted((double) TimeUnit.SECONDS.toNanos(1) / Math.max(1, stepNanos), what);
  }

  // Calls with short deadlines cannot wait for whole windows.
  private boolean isWindowFull() {
    return windowNanos >= WINDOW_NANOS
        ? served >= MIN_SERVED_PER_WINDOW
        : served >= MIN_SERVED_PER_SHORT_WINDOW && 4.0 * windowNanos * arrived > sumOfNanosLeft;
  }

  private boolean isOverloaded(long nowNanos) {
    overloaded &= nowNanos - lastShedNanos < CALM_NANOS;
    return overloaded;
  }

  private void startWindow(int length) {
    lengthAtStart = length;
    foundFull.set(0);
    windowNanos = 0;
    arrived = 0;
    served = 0;
    sumOfNanosLeft = 0;
    shed = 0;
  }
}
