package io.ringcall.micrometer;

import io.micrometer.common.KeyValues;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationConvention;

/**
 * Names and tags the observations of a device's calls. Extend it to change them. The low
 * cardinality values tag both timers and spans, and the high cardinality ones only spans.
 */
public class DeviceCallConvention implements ObservationConvention<DeviceCallContext> {
  /** The convention that applies when no other is given. */
  public DeviceCallConvention() {}

  @Override
  public boolean supportsContext(Observation.Context context) {
    return context instanceof DeviceCallContext;
  }

  @Override
  public String getName() {
    return "ringcall.client.calls";
  }

  @Override
  public String getContextualName(DeviceCallContext context) {
    return context.call().function();
  }

  @Override
  public KeyValues getLowCardinalityKeyValues(DeviceCallContext context) {
    return CallAttributes.tags(context.call().function(), context.call().kind(), context.outcome())
        .and("device", context.device());
  }

  @Override
  public KeyValues getHighCardinalityKeyValues(DeviceCallContext context) {
    return CallAttributes.rpc(context.call().function(), context.outcome())
        .and(CallAttributes.peer("server", context.call().address()));
  }
}
