package io.ringcall.internal.loop;

import java.util.concurrent.TimeUnit;

/** A loop that the test turns, on a clock that only the test moves. */
public final class ManualLoop implements Driver {
  public long now;
  public int clockReadings;
  Runnable duringPoll = () -> {};
  public final EventLoop loop = new EventLoop("manual", this::readClock, created -> this);

  public ManualLoop() {
    loop.adoptCurrentThread();
  }

  /** As a loop whose thread the watchdog samples. */
  public ManualLoop guarded() {
    loop.turn().markGuarded();
    return this;
  }

  public void turnAfter(long millis) {
    now += TimeUnit.MILLISECONDS.toNanos(millis);
    loop.turn(0);
  }

  /** Users' code that takes this long. */
  public void work(long micros) {
    loop.activity().enter(Activity.Kind.HANDLER, "hog");
    now += TimeUnit.MICROSECONDS.toNanos(micros);
    loop.activity().exit();
  }

  private long readClock() {
    clockReadings++;
    return now;
  }

  @Override
  public int poll() {
    duringPoll.run();
    return 0;
  }

  @Override
  public void await(long timeoutNanos) {}

  @Override
  public void wake() {}

  @Override
  public void close() {}
}
