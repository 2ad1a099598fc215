package io.ringcall.roce.internal;

import io.ringcall.Options;
import io.ringcall.contract.NativeContract;
import org.junit.jupiter.api.Tag;

@Tag("softroce")
class RealIwarpContractTest extends NativeContract {
  @Override
  protected String listenAddress() {
    return "rdma://" + Guest.IWARP_SERVICE_IP + ":0";
  }

  @Override
  protected void configureCaller(Options.Builder options) {
    options.localIp(Guest.IWARP_CALLER_IP);
  }

  @Override
  protected int manyCalls() {
    return 1000;
  }
}
