package io.ringcall.tcp.internal;

import io.ringcall.Dialect;
import io.ringcall.Options;
import io.ringcall.contract.PlainContract;

class TcpPlainContractTest extends PlainContract {
  @Override
  protected String listenAddress() {
    return "tcp://127.0.0.1:0";
  }

  @Override
  protected void configureCaller(Options.Builder options) {
    options.dialect(Dialect.PLAIN);
  }
}
