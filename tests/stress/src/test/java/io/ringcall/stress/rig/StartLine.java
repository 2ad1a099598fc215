package io.ringcall.stress.rig;

import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;

/** Lets two threads go at nearly one moment, and varies which is ahead and by how much. */
public final class StartLine {
  private final AtomicInteger arrivals = new AtomicInteger();

  /** Waits for the other thread, and then for up to 2 to the power of {@code delayBits} spins. */
  public void meet(int delayBits) {
    ThreadLocalRandom random = ThreadLocalRandom.current();
    int spins = random.nextInt(1 << random.nextInt(delayBits + 1));
    int both = (arrivals.getAndIncrement() | 1) + 1;
    while (arrivals.get() < both || spins-- > 0) {
      Thread.onSpinWait();
    }
  }
}
