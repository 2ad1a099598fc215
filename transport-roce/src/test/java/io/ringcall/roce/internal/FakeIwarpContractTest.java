package io.ringcall.roce.internal;

import io.ringcall.jni.internal.Fabric;

class FakeIwarpContractTest extends FakeNativeContract {
  @Override
  Fabric fabric() {
    return Fabric.IWARP;
  }
}
