package io.ringcall.internal.loop;

import io.ringcall.internal.Log;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Names the code that holds one loop up, whether in one long run or in many short ones. A sample is
 * two looks, about half a millisecond apart, and counts only if both find the same run. Counting
 * samples rather than time keeps a pause of the whole JVM from blaming anyone. Owned by the
 * watchdog's thread.
 */
final class HogSampler {
  static final long SAMPLE_MILLIS = 50;

  private static final int SAMPLES_OF_A_LONG_RUN = 3;
  private static final int SAMPLES_PER_ROUND = 40;
  private static final int HITS_OF_MANY_SHORT_RUNS = 10;
  private static final int MAX_REPORTS = 1024;
  private static final int STACK_FRAMES = 64;

  private final Thread thread;
  private final EventLoop loop;
  private final Map<String, Integer> hitsThisRound = new HashMap<>();
  private final Set<String> reported = new HashSet<>();

  private long visit;
  private int repeats;
  private int samples;

  HogSampler(Thread thread, EventLoop loop) {
    this.thread = thread;
    this.loop = loop;
  }

  /** Returns whether users' code is running. */
  boolean look() {
    long last = visit;
    visit = loop.activity().currentVisit();
    repeats = visit == last ? repeats + 1 : 0;
    if (++samples % SAMPLES_PER_ROUND == 0) {
      hitsThisRound.clear();
    }
    return visit != Activity.NONE;
  }

  void lookAgain() {
    if (visit == Activity.NONE) {
      return;
    }
    String culprit = loop.activity().describe();
    if (loop.activity().currentVisit() != visit) {
      return;
    }
    loop.turn().watch();
    if (repeats >= SAMPLES_OF_A_LONG_RUN) {
      report(culprit, "for over " + SAMPLES_OF_A_LONG_RUN * SAMPLE_MILLIS + " ms");
    } else if (hitsThisRound.merge(culprit, 1, Integer::sum) >= HITS_OF_MANY_SHORT_RUNS) {
      report(
          culprit,
          "in many short runs, for about %d ms or more out of %d"
              .formatted(
                  HITS_OF_MANY_SHORT_RUNS * SAMPLE_MILLIS, SAMPLES_PER_ROUND * SAMPLE_MILLIS));
    }
  }

  private void report(String culprit, String howLong) {
    if (reported.size() < MAX_REPORTS && reported.add(culprit)) {
      Log.warn(
          "%s has held %s %s, which delays every call on that loop; move slow work to handleBlocking, a @Blocking method or publishOn (logged once)%s"
              .formatted(
                  culprit,
                  thread.getName(),
                  howLong,
                  Arrays.stream(thread.getStackTrace())
                      .limit(STACK_FRAMES)
                      .map(frame -> "\n\tat " + frame)
                      .collect(Collectors.joining())));
    }
  }
}
