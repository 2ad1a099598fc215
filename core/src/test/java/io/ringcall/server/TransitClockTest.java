package io.ringcall.server;

import static org.assertj.core.api.Assertions.assertThat;

import io.ringcall.internal.wire.RequestTime;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TransitClockTest {
  private static final long MILLI = 1_000_000;
  private static final long SECOND = 1000 * MILLI;

  private final TransitClock clock = new TransitClock();

  @ParameterizedTest
  @ValueSource(ints = {-900, -100, 0, 100, 900})
  void driftIsNotTakenForWaiting(int partsPerMillion) {
    for (long second = 0; second < 5000; second += 15) {
      assertThat(observe(second * SECOND, partsPerMillion, 0)).isZero();
      clock.onBeat();
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {-900, 0, 900})
  void realWaitingStillShows(int partsPerMillion) {
    for (long second = 0; second < 60; second++) {
      observe(second * SECOND, partsPerMillion, 0);
    }

    assertThat(observe(60 * SECOND, partsPerMillion, 50 * MILLI)).isBetween(46 * MILLI, 50 * MILLI);
  }

  private long observe(long sentNanos, int partsPerMillion, long waitedNanos) {
    long arrived = 7 * SECOND + sentNanos + sentNanos / 1_000_000 * partsPerMillion;
    return clock.observe(RequestTime.stamp(sentNanos), arrived + waitedNanos);
  }
}
