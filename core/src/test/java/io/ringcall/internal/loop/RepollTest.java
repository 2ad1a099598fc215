package io.ringcall.internal.loop;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A turn that looks again and again, on a clock that only the driver moves. */
class RepollTest implements Driver {
  private static final int WORK_NANOS = 300;

  private int lookNanos = 10;
  private long now;
  private int looks;
  private int lookThatFindsWork = -1;
  private Runnable duringLook = () -> {};
  private final EventLoop loop = new EventLoop("repoll", () -> now, created -> this);

  @BeforeEach
  void ownTheLoop() {
    loop.adoptCurrentThread();
  }

  @Test
  void stopsAtTheFirstWork() {
    lookThatFindsWork = 7;

    assertThat(loop.turn(100)).isEqualTo(1);
    assertThat(looks).isEqualTo(7);
  }

  @Test
  void stopsForACommand() {
    duringLook = () -> loop.post(() -> {});

    assertThat(loop.turn(100)).isEqualTo(1);
    assertThat(looks).isEqualTo(2);
  }

  @Test
  void alarmsRunAfterTheLastLook() {
    loop.newAlarm(() -> now = -1).setAfter(lookNanos);

    assertThat(loop.turn(100)).isEqualTo(1);
    assertThat(looks).isEqualTo(101);
    assertThat(now).isEqualTo(-1);
  }

  @Test
  void looksThatFoundNothingAreNotBusyTime() {
    loop.turn(100);
    assertThat(loop.busyNanos()).isZero();
    lookThatFindsWork = looks + 90;

    loop.turn(100);

    assertThat(loop.busyNanos()).isEqualTo(WORK_NANOS);
  }

  @Test
  void norAreTheyOnceALookCostsMore() {
    loop.turn(100);
    lookNanos = 40;
    loop.turn(50);
    lookThatFindsWork = looks + 45;

    loop.turn(50);

    assertThat(loop.busyNanos()).isEqualTo(WORK_NANOS);
  }

  @Test
  void aLookThatThrowsIsTheLastOfItsTurn() {
    duringLook =
        () -> {
          looks++;
          throw new IllegalStateException("expected by this test");
        };

    assertThat(loop.turn(100)).isZero();
    assertThat(looks).isEqualTo(1);
  }

  @Test
  void theTurnAfterAnAlarmLooksOnce() {
    loop.newAlarm(() -> {}).setAfter(0);
    loop.turn(0);

    loop.turn(100);

    assertThat(looks).isEqualTo(2);
  }

  @Test
  void workCountsBeforeAnyTurnHasBeenEmpty() {
    lookThatFindsWork = 2;

    loop.turn(100);

    assertThat(loop.busyNanos()).isEqualTo(lookNanos + WORK_NANOS);
  }

  @Override
  public int poll() {
    duringLook.run();
    boolean found = ++looks == lookThatFindsWork;
    now += found ? WORK_NANOS : lookNanos;
    return found ? 1 : 0;
  }

  @Override
  public void await(long timeoutNanos) {}

  @Override
  public void wake() {}

  @Override
  public void close() {}
}
