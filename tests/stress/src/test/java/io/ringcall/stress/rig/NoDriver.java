package io.ringcall.stress.rig;

import io.ringcall.internal.loop.Driver;

/** The driver of a loop that is turned by hand, and so never sleeps. */
public class NoDriver implements Driver {
  @Override
  public int poll() {
    return 0;
  }

  @Override
  public void await(long timeoutNanos) {}

  @Override
  public void wake() {}

  @Override
  public void close() {}
}
