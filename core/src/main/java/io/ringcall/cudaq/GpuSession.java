package io.ringcall.cudaq;

import java.util.Set;

/** One device's dispatcher, such as a resident GPU kernel, which serves a {@link SlotRing}. */
public interface GpuSession {
  /**
   * The names in the function table: at least one. The channel refuses a call to any other, which
   * never reaches the ring.
   */
  Set<String> functions();

  /**
   * Launches the dispatcher, which begins at slot 0. No request is sent until this returns.
   *
   * @return the address at which the dispatcher sees the first byte of the ring's memory
   */
  long start(SlotRing ring);

  /**
   * Returns once the dispatcher will never touch the ring again. If it throws instead, the ring is
   * kept until the process ends. Called once, after the channel has stopped, even if {@link #start}
   * failed or never came.
   */
  void stop();
}
