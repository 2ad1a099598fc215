package io.ringcall.roce.internal;

import io.ringcall.DeviceCallException.Reason;
import io.ringcall.Options;
import io.ringcall.SharedBuffer;
import io.ringcall.client.Device;
import io.ringcall.contract.NativeContract;
import io.ringcall.contract.Store;
import io.ringcall.jni.internal.Fabric;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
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

  @Test
  void aSharedBufferIsRegisteredOnceAndAFailureToRegisterFailsOnlyItsCall() {
    Device device = pair(new Store().service(), "");
    Store.Api api = device.proxy(Store.Api.class);
    try (SharedBuffer known = device.allocate(9000);
        SharedBuffer fresh = device.allocate(9000)) {
      expect(api.fill(known, (byte) 1, 9000), 9000);
      rdma.shim.fail("register", FakeDevices.ENOMEM);

      expect(api.fill(known.slice(10, 100), (byte) 2, 100), 100);
      expectFailure(api.fill(fresh, (byte) 3, 1), Reason.OVERLOADED, false, "cannot register");
      expect(fresh.returned());
      expect(api.fill(known, (byte) 4, 9000), 9000);
    }
  }

  @Test
  void copiesThatAreNotOnLoanMakeWayWhenLockedMemoryRunsOutBeforeTheBudget() {
    Device device = pair(new Store().service(), "");
    Store.Api api = device.proxy(Store.Api.class);
    rdma.shim.maxServiceRegions = 5;
    List<SharedBuffer> buffers = Stream.generate(() -> device.allocate(100)).limit(8).toList();

    buffers.forEach(buffer -> expect(api.fill(buffer, (byte) 1, 100), 100));

    buffers.forEach(SharedBuffer::close);
  }
}
