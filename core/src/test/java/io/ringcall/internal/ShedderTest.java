package io.ringcall.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.PriorityQueue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A queue in front of some workers, in virtual time that moves by the millisecond. */
class ShedderTest {
  private static final long MILLI = 1_000_000;
  private static final int MAX_WAITING = 4096;

  private final Shedder shedder = new Shedder();
  private final Deque<Long> arrivals = new ArrayDeque<>();
  private final PriorityQueue<Long> finishes = new PriorityQueue<>();

  private int workers = 64;
  private long workMillis = 200;
  private long timeoutMillis = 5000;
  private long now;
  private int succeeded;
  private int failed;
  private long longestWait;

  @ParameterizedTest
  @CsvSource({
    "3, 64, 200, 5000", "10, 64, 200, 5000", "3, 1, 10, 5000", "10, 1, 10, 100",
    "3, 64, 200, 500", "10, 8, 2, 1000", "3, 64, 200, 30000", "10, 64, 2000, 5000"
  })
  void keepsGoodputUnderOverloadAndIsBackWithinASecond(
      int times, int workers, long workMillis, long timeoutMillis) {
    this.workers = workers;
    this.workMillis = workMillis;
    this.timeoutMillis = timeoutMillis;
    double capacity = workers * 1000.0 / workMillis;

    offer(times * capacity, 20_000);
    assertThat((double) succeeded).isGreaterThan(0.9 * capacity * 20);
    offer(times * capacity, 5000);
    assertThat(longestWait).as("the wait of a call that ran or was shed").isLessThan(1000);

    offer(capacity / 2, 1000);
    offer(capacity / 2, 5000);
    assertThat(failed).isZero();
    assertThat(longestWait).isLessThanOrEqualTo(workMillis / 2);
  }

  @Test
  void learnsQuicklyWhenDeadlinesAreShort() {
    workers = 16;
    workMillis = 50;
    timeoutMillis = 100;
    offer(3 * 320, 2000);

    assertThat(succeeded).isGreaterThan(2 * 320 * 8 / 10);
  }

  @Test
  void stopsSheddingBurstsOnceServiceIsQuickAgain() {
    workers = 32;
    workMillis = 2000;
    offer(160, 10_000);
    workMillis = 1;
    for (int burst = 0; burst < 40; burst++) {
      offer(0, 100);
      offer(200_000, 1);
    }

    assertThat(failed).isZero();
  }

  @Test
  void servesAllOfABurstThatFitsItsDeadlines() {
    offer(1500_000, 1);
    offer(0, 5000);

    assertThat(succeeded).isEqualTo(1500);
  }

  @Test
  void servesAllOfABurstWhoseCallsEndInClumps() {
    workers = 256;
    workMillis = 500;
    offer(2000_000, 1);
    offer(0, 5000);

    assertThat(succeeded).isEqualTo(2000);
  }

  @Test
  void doesNotTakeOnePauseForSlowService() {
    timeoutMillis = 30_000;
    offer(4000_000, 1);
    offer(0, 2100);
    now += 10_000;
    offer(0, 15_000);

    assertThat(succeeded).isEqualTo(4000);
  }

  @Test
  void shedsNothingByARateThatItWasToldToForget() {
    offer(3 * 320, 10_000);
    shedder.forget(now * MILLI, arrivals.size());
    offer(500_000, 1);

    assertThat(failed).isZero();
  }

  @Test
  void doesNotShedABurstWhileServiceWarmsUp() {
    workers = 4;
    workMillis = 450;
    offer(136_000, 1);
    offer(0, 2000);
    workMillis = 1;
    offer(0, 3000);

    assertThat(succeeded).isEqualTo(136);
  }

  @Test
  void cutsAQueueThatHasCreptUpToItsDeadlines() {
    timeoutMillis = 1000;
    workMillis = 50;
    offer(1.1 * 1280, 20_000);
    offer(1.1 * 1280, 5000);

    assertThat(longestWait).isLessThan(300);
  }

  @Test
  void servesAllOfASurgeThatFitsItsDeadlines() {
    offer(960, 2000);
    assertThat(failed).isZero();
    offer(0, 5000);
    assertThat(failed).isZero();
  }

  @Test
  void aBurstThatIsTooLargeLosesOnlyItsExcess() {
    offer(3000_000, 1);
    offer(0, 6000);

    assertThat(succeeded).isGreaterThan(1450);
  }

  @Test
  void leavesAQueueAloneThatIsLongButSteady() {
    offer(1000_000, 1);
    offer(320, 20_000);

    assertThat(failed).isZero();
  }

  private void offer(double perSecond, long millis) {
    failed = 0;
    longestWait = 0;
    for (long tick = 1, sent = 0; tick <= millis; tick++, now++) {
      while (!finishes.isEmpty() && finishes.peek() <= now) {
        finishes.remove();
      }
      serve();
      for (; sent < (long) (tick * perSecond / 1000); sent++) {
        arrive();
      }
    }
  }

  private void arrive() {
    if (finishes.size() < workers) {
      start(now);
    } else if (arrivals.size() == MAX_WAITING) {
      shedder.onFull();
      failed++;
    } else {
      arrivals.add(now);
      shedder.onQueued(now * MILLI, arrivals.size(), timeoutMillis * MILLI);
      serve();
    }
  }

  private void serve() {
    while (!arrivals.isEmpty()) {
      long left = arrivals.peek() + timeoutMillis - now;
      if (left <= 0 || shedder.shedsOldest(now * MILLI, arrivals.size(), left * MILLI, workers)) {
        longestWait = Math.max(longestWait, now - arrivals.remove());
        failed++;
      } else if (finishes.size() < workers) {
        start(arrivals.remove());
        shedder.onServed(now * MILLI, arrivals.size());
      } else {
        return;
      }
    }
  }

  private void start(long arrived) {
    finishes.add(now + workMillis);
    longestWait = Math.max(longestWait, now - arrived);
    if (now + workMillis - arrived <= timeoutMillis) {
      succeeded++;
    } else {
      failed++;
    }
  }
}
