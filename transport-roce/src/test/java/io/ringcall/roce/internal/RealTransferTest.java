package io.ringcall.roce.internal;

import io.ringcall.jni.internal.Fabric;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

@Tag("softroce")
@ParameterizedClass
@EnumSource(
    value = Fabric.class,
    names = {"ROCE", "IWARP"})
class RealTransferTest extends TransferCases {
  @Override
  String serviceAddress() {
    return Guest.service(fabric == Fabric.ROCE ? "roce" : "rdma", "");
  }

  @Override
  String callerAddress(Object address) {
    return Guest.caller(address, "&loop=both");
  }
}
