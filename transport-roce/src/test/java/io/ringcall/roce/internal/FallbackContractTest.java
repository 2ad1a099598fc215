package io.ringcall.roce.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.ringcall.DeviceCallException.Reason;
import io.ringcall.Options;
import io.ringcall.client.Device;
import io.ringcall.contract.NativeContract;
import org.junit.jupiter.api.Test;

/** With the machine's own shim and library, or none, and a device that no machine has. */
class FallbackContractTest extends NativeContract {
  @Override
  protected String listenAddress() {
    return "roce://127.0.0.1:0";
  }

  @Override
  protected void configureServer(Options.Builder options) {
    options.ibDevice("absent").fallbackToTcp(true);
  }

  @Override
  protected void configureCaller(Options.Builder options) {
    configureServer(options);
  }

  @Override
  protected int manyCalls() {
    return 10_000;
  }

  @Test
  void saysWhatCarriesTheCalls() {
    assertThat(pair(basics().build(), "").stats().transport()).isEqualTo("tcp");
  }

  @Test
  void failsCallsAtOnceWithoutTheOption() {
    Device device = track(deviceAt(serve(basics().build(), "").address(), "fallback=none").build());
    expectFailure(device.call(SAME, 1), Reason.UNAVAILABLE, false, "fallback=tcp");
  }
}
