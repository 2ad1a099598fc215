package io.ringcall.internal.loop;

import io.ringcall.DeviceCallException;
import io.ringcall.internal.Log;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/**
 * The log of what may happen at any rate. The first of a kind is written in full. Its repeats are
 * counted, and written as one line for each period. A kind that stays away for a period is
 * forgotten, so that it is written in full again. Thread-safe.
 */
public final class RepeatLog {
  static final int PERIOD_SECONDS = 10;
  static final int MAX_KINDS = 64;

  private static final String OTHER_KINDS = "failures of further kinds";

  private final EventLoop loop;
  private final Alarm periodOver;
  private final Map<String, Repeats> kinds = new HashMap<>();
  private boolean periodRuns;

  /** The loop keeps the time, and writes the counts. */
  public RepeatLog(EventLoop loop) {
    this.loop = loop;
    this.periodOver = loop.newAlarm(this::endPeriod);
  }

  /** {@code what} names the kind, so it must not hold a peer's address or a value. */
  public void error(String what, Throwable error) {
    if (isFirst(what, error)) {
      Log.error(what, error);
    }
  }

  /** {@code kind} is the part of the message that its repeats share. */
  public void warn(String kind, String message) {
    if (isFirst(Level.WARNING, kind)) {
      Log.warn(message);
    }
  }

  /** As {@link #warn}. */
  public void info(String kind, String message) {
    if (isFirst(Level.INFO, kind)) {
      Log.info(message);
    }
  }

  /**
   * Counts an error, and says whether the caller should write it. Errors are of one kind if they
   * have the same type and come from the same line, whatever their text.
   */
  public boolean isFirst(String what, Throwable error) {
    String type = error.getClass().getName();
    if (error instanceof DeviceCallException failure) {
      return isFirst(Level.ERROR, what + " (" + type + ", " + failure.reason() + ")");
    }
    StackTraceElement[] stack = error.getStackTrace();
    return isFirst(
        Level.ERROR, what + " (" + type + (stack.length == 0 ? "" : " at " + stack[0]) + ")");
  }

  /** Writes the counts so far, as the owner is closing. On the loop. */
  public void close() {
    periodOver.cancel();
    takeCounts().forEach(Runnable::run);
  }

  private boolean isFirst(Level level, String kind) {
    boolean first;
    boolean startsPeriod;
    synchronized (this) {
      boolean fits = kinds.size() < MAX_KINDS || kinds.containsKey(kind);
      first = fits && !kinds.containsKey(kind);
      kinds.computeIfAbsent(fits ? kind : OTHER_KINDS, name -> new Repeats(level)).count +=
          first ? 0 : 1;
      startsPeriod = !periodRuns;
      periodRuns = true;
    }
    if (startsPeriod) {
      loop.post(this::startPeriod);
    }
    return first;
  }

  private void startPeriod() {
    periodOver.setAfter(TimeUnit.SECONDS.toNanos(PERIOD_SECONDS));
  }

  private void endPeriod() {
    List<Runnable> lines;
    synchronized (this) {
      lines = takeCounts();
      periodRuns = !kinds.isEmpty();
      if (periodRuns) {
        startPeriod();
      }
    }
    lines.forEach(Runnable::run);
  }

  // The lines are written outside the lock, which a slow logger would otherwise hold.
  private synchronized List<Runnable> takeCounts() {
    List<Runnable> lines = new ArrayList<>();
    kinds.values().removeIf(repeats -> repeats.count == 0);
    kinds.forEach(
        (kind, repeats) -> {
          String line = "%d more within %d s: %s".formatted(repeats.count, PERIOD_SECONDS, kind);
          lines.add(() -> Log.write(repeats.level, line, null));
          repeats.count = 0;
        });
    return lines;
  }

  private static final class Repeats {
    final Level level;
    long count;

    Repeats(Level level) {
      this.level = level;
    }
  }
}
