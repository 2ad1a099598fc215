package io.ringcall.server;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A handler that queues for one resource, which serves 100 calls a second. In virtual time. */
class ConcurrencyLimitsTest {
  private static final long MILLI = 1_000_000;
  private static final int FUNCTION = 7;

  private final Deque<ServedCall> inside = new ArrayDeque<>();
  private long now;
  private final ConcurrencyLimits limits = new ConcurrencyLimits(() -> now);
  private long millisEach = 10;
  private long workedMillis;
  private boolean down;
  private int answered;
  private int refused;

  @ParameterizedTest
  @ValueSource(ints = {300, 1000})
  void keepsGoodputUnderOverloadAndIsBackWithinASecond(int perSecond) {
    offer(perSecond, 3000);
    offer(perSecond, 10_000);
    assertThat(answered).isGreaterThan(850);

    offer(50, 1000);
    offer(50, 2000);
    assertThat(refused).isZero();
    assertThat(answered).isGreaterThanOrEqualTo(99);
  }

  @Test
  void findsAQueueThatGaveFewAnswersBeforeAllWereLate() {
    millisEach = 25;
    offer(400, 8000);
    offer(400, 10_000);

    assertThat(answered).isGreaterThan(340);
  }

  @Test
  void isLiftedIfItBringsNoAnswers() {
    offer(300, 600);
    down = true;
    offer(300, 10_000);
    assertThat(refused).isPositive();
    offer(300, 1000);

    assertThat(refused).isZero();
  }

  @Test
  void refusesNothingOfAFunctionThatHasNeverAnswered() {
    down = true;
    offer(300, 5000);

    assertThat(refused).isZero();
  }

  @Test
  void isLiftedWithinASecondOfTheEndOfAnOutage() {
    offer(50, 1000);
    down = true;
    offer(50, 10_000);
    down = false;
    offer(50, 1000);
    offer(50, 1000);

    assertThat(refused).isZero();
  }

  @Test
  void refusesNoLongPollWhetherItsEventsAreFrequentOrHaveStopped() {
    Random random = new Random(1);
    for (int tick = 0; tick < 60_000; tick++, now += MILLI) {
      while (!inside.isEmpty() && inside.peek().deadlineNanos <= now) {
        limits.onAborted(FUNCTION, inside.remove());
      }
      if (tick < 40_000 && tick % 250 == 0 && !inside.isEmpty()) {
        ServedCall lucky = List.copyOf(inside).get(random.nextInt(inside.size()));
        inside.remove(lucky);
        limits.onAnswered(FUNCTION, lucky);
      }
      if (tick % 50 == 0) {
        ServedCall poll = new Running(now + 5000 * MILLI);
        assertThat(limits.admit(FUNCTION, poll)).as("the poll at %d ms", tick).isTrue();
        inside.add(poll);
      }
    }
  }

  private void offer(int perSecond, int millis) {
    answered = 0;
    refused = 0;
    for (int tick = 1, sent = 0; tick <= millis; tick++, now += MILLI) {
      while (!inside.isEmpty() && inside.peek().deadlineNanos <= now) {
        limits.onAborted(FUNCTION, inside.remove());
        workedMillis = 0;
      }
      if (!down && !inside.isEmpty() && ++workedMillis == millisEach) {
        limits.onAnswered(FUNCTION, inside.remove());
        workedMillis = 0;
        answered++;
      }
      for (; sent < tick * perSecond / 1000; sent++) {
        ServedCall call = new Running(now + 500 * MILLI);
        if (limits.admit(FUNCTION, call)) {
          inside.add(call);
        } else {
          refused++;
        }
      }
    }
  }

  private static final class Running extends ServedCall {
    Running(long deadlineNanos) {
      super(null, deadlineNanos);
    }

    @Override
    boolean outlivesCaller() {
      return false;
    }

    @Override
    void abort(int status) {}
  }
}
