package io.ringcall.internal.loop;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.ringcall.contract.Logged;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class TurnTest {
  private final ManualLoop manual = new ManualLoop();
  private final EventLoop loop = manual.loop;
  private final List<String> ran = new ArrayList<>();

  @Test
  void quickWorkCostsOneClockReadingATurn() {
    for (int i = 0; i < 200; i++) {
      loop.post(() -> manual.work(10));
    }
    manual.clockReadings = 0;

    assertThat(loop.turn(0)).isEqualTo(200);
    assertThat(manual.clockReadings).isEqualTo(1);
  }

  @Test
  void afterASlowTurnSlowCommandsRunOneATurnUntilWorkIsQuickAgain() {
    loop.post(() -> manual.work(30_000));
    loop.turn(0);
    for (int i = 0; i < 3; i++) {
      loop.post(() -> manual.work(30_000));
    }
    for (int i = 0; i < 3; i++) {
      assertThat(loop.turn(0)).isEqualTo(1);
    }

    loop.post(() -> manual.work(1));
    loop.turn(0);
    manual.clockReadings = 0;
    assertThat(loop.turn().isSpent()).isFalse();
    assertThat(manual.clockReadings).isZero();
  }

  @Test
  void slowTimedTasksKeepTheirOrderAndDoNotHoldUpAnAlarm() {
    loop.turn().watch();
    for (String name : List.of("a", "b", "c")) {
      loop.scheduler().schedule(() -> slowly(name), 1, MILLISECONDS);
    }
    loop.newAlarm(() -> ran.add("heartbeat")).setAfter(MILLISECONDS.toNanos(2));
    loop.turn(0);

    manual.turnAfter(2);
    manual.turnAfter(0);
    manual.turnAfter(0);

    assertThat(ran).containsExactly("a", "heartbeat", "b", "c");
  }

  @Test
  void choresTakeTurns() {
    loop.newChore(() -> slowly("long")).schedule();
    loop.turn(0);
    loop.newChore(() -> !slowly("short")).schedule();
    for (int i = 0; i < 3; i++) {
      loop.turn(0);
    }

    assertThat(ran).containsExactly("long", "long", "short", "long");
  }

  @Test
  void theWatchdogNamesManyShortRunsButNotQuickOnes() {
    HogSampler sampler = new HogSampler(Thread.currentThread(), loop);
    try (Logged logged = new Logged()) {
      for (int i = 0; i < 40; i++) {
        sample(sampler, "quick", true);
      }
      for (int i = 0; i < 10; i++) {
        sample(sampler, "hog", false);
      }

      assertThat(logged.containing("has held"))
          .singleElement()
          .asString()
          .contains("the handler of hog", "in many short runs");
    }
  }

  private void sample(HogSampler sampler, String name, boolean endsBetweenLooks) {
    loop.activity().enter(Activity.Kind.HANDLER, name);
    sampler.look();
    if (endsBetweenLooks) {
      loop.activity().exit();
      loop.activity().enter(Activity.Kind.HANDLER, name);
    }
    sampler.lookAgain();
    loop.activity().exit();
  }

  private boolean slowly(String name) {
    manual.work(30_000);
    return ran.add(name);
  }
}
