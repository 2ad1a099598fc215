package io.ringcall.internal.shm;

import io.ringcall.Idle;
import io.ringcall.Options;

/** Each end sleeps on a loop of its own, so a lost wake-up would hang a call. */
class SleepingShmContractTest extends ShmContractTest {
  @Override
  protected void configureServer(Options.Builder options) {
    super.configureServer(options.idle(Idle.SLEEP).loop("service"));
  }

  @Override
  protected void configureCaller(Options.Builder options) {
    super.configureCaller(options.idle(Idle.SLEEP));
  }
}
