package io.ringcall.roce.internal;

import io.ringcall.Options;
import io.ringcall.contract.NativeContract;
import io.ringcall.jni.internal.Fabric;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The native contract on one fabric of the fake. */
abstract class FakeNativeContract extends NativeContract {
  @RegisterExtension final FakeRdma rdma = new FakeRdma(fabric());

  abstract Fabric fabric();

  @Override
  protected String listenAddress() {
    return (fabric() == Fabric.ROCE ? "roce" : "rdma") + "://127.0.0.1:0";
  }

  @Override
  protected void configureServer(Options.Builder options) {
    options.ibDevice(FakeRdma.SERVICE);
  }

  @Override
  protected void configureCaller(Options.Builder options) {
    options.ibDevice(FakeRdma.CALLER);
  }

  @Override
  protected int manyCalls() {
    return 10_000;
  }
}
