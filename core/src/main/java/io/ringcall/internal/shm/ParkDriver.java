package io.ringcall.internal.shm;

import io.ringcall.internal.loop.Driver;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;

/** Lets a loop that has no descriptors sleep. */
final class ParkDriver implements Driver {
  private final Thread thread;
  // Remembers a wake-up, since a lock in users' code on the loop could use up the permit of unpark.
  private final AtomicBoolean woken = new AtomicBoolean();

  ParkDriver(Thread thread) {
    this.thread = thread;
  }

  @Override
  public int poll() {
    return 0;
  }

  @Override
  public void await(long timeoutNanos) {
    if (!woken.getAndSet(false)) {
      LockSupport.parkNanos(this, timeoutNanos);
      woken.set(false);
    }
  }

  @Override
  public void wake() {
    woken.set(true);
    LockSupport.unpark(thread);
  }

  @Override
  public void close() {}
}
