package io.ringcall.internal.loop;

import java.util.concurrent.atomic.AtomicLong;

/**
 * The user's code that a loop is running. The loop writes it without a fence or a clock reading;
 * the {@link Watchdog} samples it.
 */
public final class Activity {
  /** Whose code it is. */
  public enum Kind {
    HANDLER("the handler of "),
    SUBSCRIBER("the subscriber of "),
    SOURCE("the source of the items of "),
    TASK("the scheduled task ");

    private final String prefix;

    Kind(String prefix) {
      this.prefix = prefix;
    }
  }

  static final long NONE = 0;

  private final AtomicLong visit = new AtomicLong(NONE);
  private long visits;
  private int depth;
  private Kind kind = Kind.TASK;
  private String name = "";

  Activity() {}

  /** Pair with {@link #exit} in a {@code finally}. Of nested visits, the outermost is named. */
  @SuppressWarnings("ReferenceEquality") // Skips the collector's barrier when nothing changed.
  public void enter(Kind kind, String name) {
    if (depth++ == 0) {
      if (this.kind != kind || this.name != name) {
        this.kind = kind;
        this.name = name;
      }
      visit.lazySet(++visits);
    }
  }

  public void exit() {
    if (--depth == 0) {
      visit.lazySet(NONE);
    }
  }

  /** How many visits have begun. For the loop. */
  long visits() {
    return visits;
  }

  boolean isIdle() {
    return depth == 0;
  }

  /** A number for the visit in progress, or {@link #NONE}. */
  long currentVisit() {
    return visit.get();
  }

  String describe() {
    return kind.prefix + name;
  }
}
