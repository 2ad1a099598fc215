package io.ringcall.internal.loop;

import static org.assertj.core.api.Assertions.assertThat;

import io.ringcall.contract.Logged;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class RepeatLogTest {
  @AutoClose private final Logged logged = new Logged();
  private final ManualLoop manual = new ManualLoop();
  private final RepeatLog log = new RepeatLog(manual.loop);

  @Test
  void writesTheFirstOfAKindAndCountsTheRestOnceAPeriod() {
    fail(1000);
    manual.turnAfter(0);
    assertThat(logged.containing("ordering")).singleElement().asString().contains("order 0");

    manual.turnAfter(10_000);
    fail(7);
    manual.turnAfter(10_000);

    assertThat(logged.containing("ordering")).hasSize(3);
    assertThat(logged.containing("999 more within 10 s: ordering failed")).hasSize(1);
    assertThat(logged.containing("7 more within 10 s: ordering failed")).hasSize(1);
  }

  @Test
  void writesInFullWhatComesBackAfterAQuietPeriod() {
    fail(1);
    manual.turnAfter(0);
    manual.turnAfter(10_000);
    fail(1);

    assertThat(logged.containing("order 0")).hasSize(2);
  }

  @Test
  void anotherLineOrTypeIsAnotherKind() {
    fail(1);
    log.error("ordering failed", new IllegalStateException("elsewhere"));
    log.error("ordering failed", new ArithmeticException());

    assertThat(logged.containing("ordering failed")).hasSize(3);
  }

  @Test
  void boundsTheKindsAndLosesNoCountOnClosing() {
    for (int i = 0; i < 100; i++) {
      log.warn("kind " + i, "a new kind");
    }
    log.close();

    assertThat(logged.containing("a new kind")).hasSize(RepeatLog.MAX_KINDS);
    assertThat(logged.containing("36 more within 10 s: failures of further kinds")).hasSize(1);
  }

  private void fail(int times) {
    for (int i = 0; i < times; i++) {
      log.error("ordering failed", new IllegalStateException("order " + i));
    }
  }
}
