package io.ringcall.roce.internal;

import io.ringcall.Options;
import io.ringcall.contract.PlainContract;
import java.time.Duration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.RegisterExtension;

@Tag("rehearsal")
class FakeCpuRoceContractTest extends PlainContract {
  @RegisterExtension final FakeRdma rdma = new FakeRdma();

  @Override
  protected String listenAddress() {
    return "cpu-roce://127.0.0.1:0";
  }

  @Override
  protected void configureServer(Options.Builder options) {
    options.ibDevice(FakeRdma.SERVICE);
  }

  @Override
  protected void configureCaller(Options.Builder options) {
    options.ibDevice(FakeRdma.CALLER).firstCallDelay(Duration.ZERO).wholeRing(true);
  }

  @Override
  protected int manyCalls() {
    return 10_000;
  }
}
