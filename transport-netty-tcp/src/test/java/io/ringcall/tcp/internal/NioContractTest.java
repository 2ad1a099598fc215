package io.ringcall.tcp.internal;

import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(OnNio.class)
class NioContractTest extends TcpContractTest {
  @Override
  protected int manyCalls() {
    return 10_000;
  }
}
