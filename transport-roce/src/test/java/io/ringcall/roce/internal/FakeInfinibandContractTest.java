package io.ringcall.roce.internal;

import io.ringcall.jni.internal.Fabric;

class FakeInfinibandContractTest extends FakeNativeContract {
  @Override
  Fabric fabric() {
    return Fabric.INFINIBAND;
  }
}
