package io.ringcall.tcp.internal;

import io.ringcall.contract.NativeContract;

class TcpContractTest extends NativeContract {
  @Override
  protected String listenAddress() {
    return "tcp://127.0.0.1:0";
  }
}
