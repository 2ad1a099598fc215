package io.ringcall.internal.loop;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A turn that looks again and again, on a clock that only the driver moves. */
class RepollTest implements Driver {
  private static final int LOOK_NANOS = 10;
  private static final int WORK_NANOS = 300;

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
    loop.newAlarm(() -> now = -1).setAfter(LOOK_NANOS);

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
  void workCountsBeforeAnyTurnHasBeenEmpty() {
    lookThatFindsWork = 2;

    loop.turn(100);

    assertThat(loop.busyNanos()).isEqualTo(LOOK_NANOS + WORK_NANOS);
  }

  @Override
  public int poll() {
    duringLook.run();
    boolean found = ++looks == lookThatFindsWork;
    now += found ? WORK_NANOS : LOOK_NANOS;
    return found ? 1 : 0;
  }

  @Override
  public void await(long timeoutNanos) {}

  @Override
  public void wake() {}

  @Override
  public void close() {}
}
