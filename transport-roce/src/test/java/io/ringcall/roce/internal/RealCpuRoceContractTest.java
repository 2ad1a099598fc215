package io.ringcall.roce.internal;

import io.ringcall.Options;
import io.ringcall.contract.PlainContract;
import java.time.Duration;
import org.junit.jupiter.api.Tag;

@Tag("softroce")
class RealCpuRoceContractTest extends PlainContract {
  @Override
  protected String listenAddress() {
    return "cpu-roce://127.0.0.1:0";
  }

  @Override
  protected void configureServer(Options.Builder options) {
    options.ibDevice("rxe1");
  }

  @Override
  protected void configureCaller(Options.Builder options) {
    options.ibDevice("rxe0").firstCallDelay(Duration.ZERO).wholeRing(true);
  }

  @Override
  protected int manyCalls() {
    return 1000;
  }
}
