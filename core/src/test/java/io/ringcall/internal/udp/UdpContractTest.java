package io.ringcall.internal.udp;

import io.ringcall.contract.PlainContract;

class UdpContractTest extends PlainContract {
  @Override
  protected String listenAddress() {
    return "udp://127.0.0.1:0";
  }
}
