package io.ringcall.roce.internal;

import io.ringcall.jni.internal.Fabric;
import org.junit.jupiter.api.Tag;

@Tag("rehearsal")
class FakeRoceContractTest extends FakeNativeContract {
  @Override
  Fabric fabric() {
    return Fabric.ROCE;
  }
}
