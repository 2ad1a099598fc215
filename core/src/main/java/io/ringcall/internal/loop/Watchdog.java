package io.ringcall.internal.loop;

import io.ringcall.internal.Log;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;

/** Reports users' code that holds a loop too long. Its one thread lives while any loop does. */
final class Watchdog {
  private static final long SAMPLE_MILLIS = 50;
  // Counting samples rather than time keeps a pause of the whole JVM from blaming anyone.
  private static final int SAMPLES_BEFORE_REPORT = 3;
  private static final int MAX_REPORTS_PER_LOOP = 1024;
  private static final int STACK_FRAMES = 64;

  private static final Map<Thread, LoopSampler> WATCHES = new ConcurrentHashMap<>();
  private static final AtomicBoolean RUNNING = new AtomicBoolean();

  private Watchdog() {}

  static void watch(Thread thread, Activity activity) {
    WATCHES.put(thread, new LoopSampler(activity));
    if (RUNNING.compareAndSet(false, true)) {
      Thread watchdog = new Thread(null, Watchdog::run, "ringcall-watchdog", 0, false);
      watchdog.setDaemon(true);
      watchdog.start();
    }
  }

  static void forget(Thread thread) {
    WATCHES.remove(thread);
  }

  private static void run() {
    do {
      while (!WATCHES.isEmpty()) {
        LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(SAMPLE_MILLIS));
        WATCHES.forEach((thread, watch) -> watch.sample(thread));
      }
      RUNNING.set(false);
    } while (!WATCHES.isEmpty() && RUNNING.compareAndSet(false, true));
  }

  /** Owned by the watchdog's thread. */
  private static final class LoopSampler {
    private final Activity activity;
    private final Set<String> reported = new HashSet<>();
    private long lastVisit;
    private int repeats;

    LoopSampler(Activity activity) {
      this.activity = activity;
    }

    void sample(Thread thread) {
      long visit = activity.currentVisit();
      repeats = visit != Activity.NONE && visit == lastVisit ? repeats + 1 : 0;
      lastVisit = visit;
      if (repeats == SAMPLES_BEFORE_REPORT && reported.size() < MAX_REPORTS_PER_LOOP) {
        String culprit = activity.describe();
        if (activity.currentVisit() == visit && reported.add(culprit)) {
          report(thread, culprit);
        }
      }
    }

    private static void report(Thread thread, String culprit) {
      Log.warn(
          "%s has held %s for over %d ms, which delays every call on that loop; move slow work to handleBlocking, a @Blocking method or publishOn (logged once)%s"
              .formatted(
                  culprit,
                  thread.getName(),
                  SAMPLES_BEFORE_REPORT * SAMPLE_MILLIS,
                  Arrays.stream(thread.getStackTrace())
                      .limit(STACK_FRAMES)
                      .map(frame -> "\n\tat " + frame)
                      .collect(Collectors.joining())));
    }
  }
}
