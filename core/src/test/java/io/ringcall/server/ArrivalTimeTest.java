package io.ringcall.server;

import static org.assertj.core.api.Assertions.assertThat;

import io.ringcall.internal.loop.ManualLoop;
import io.ringcall.internal.wire.RequestTime;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ArrivalTimeTest {
  private static final long MICRO = 1000;
  private static final long SECOND = 1_000_000_000;

  private final ManualLoop manual = new ManualLoop().guarded();
  private final ArrivalTime arrival = new ArrivalTime(manual.loop, new TransitClock());

  @BeforeEach
  void learnTheCallersClock() {
    timeLeftOf(0, SECOND);
    manual.turnAfter(1);
    manual.clockReadings = 0;
  }

  @ParameterizedTest
  @ValueSource(longs = {0, 1, 4})
  void aCallSentAsTheTurnBeganNeedsNoReadingAndKeepsItsDeadline(long micros) {
    manual.now += micros * MICRO;

    assertThat(timeLeftOf(manual.now, SECOND)).isBetween(SECOND - MICRO, SECOND);
    assertThat(manual.clockReadings).isZero();
  }

  @ParameterizedTest
  @ValueSource(longs = {5, 1000, 2_000_000})
  void aCallThatExpiredWhileTheLoopWasPausedIsFoundOut(long sentAfterMicros) {
    long sent = manual.now + sentAfterMicros * MICRO;
    manual.now += 5 * SECOND;

    assertThat(timeLeftOf(sent, SECOND)).isNegative();
  }

  @Test
  void aCallThatExpiredOnTheWayIsFoundOut() {
    long sent = manual.now;
    manual.turnAfter(2000);

    assertThat(timeLeftOf(sent, SECOND)).isNegative();
  }

  @Test
  void aCallThatExpiredBehindAnotherConnectionsHandlerIsFoundOut() {
    long sent = manual.now;
    manual.work(2_000_000);

    assertThat(timeLeftOf(sent, SECOND)).isNegative();
  }

  @Test
  void aNearDeadlineGetsAReadingOfItsOwn() {
    timeLeftOf(manual.now, SECOND / 10);

    assertThat(manual.clockReadings).isOne();
  }

  @Test
  void sixteenCallsShareAReadingAtMost() {
    for (int call = 0; call < 32; call++) {
      timeLeftOf(manual.now, SECOND);
    }

    assertThat(manual.clockReadings).isEqualTo(2);
  }

  private long timeLeftOf(long sentNanos, long timeoutNanos) {
    long left = arrival.timeCall(RequestTime.pack(sentNanos, timeoutNanos), 0);
    return arrival.nanos() + left - manual.now;
  }
}
