package io.ringcall.micrometer;

import io.micrometer.common.KeyValues;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationConvention;

/**
 * Names and tags the observations of a server's calls. Extend it to change them. The low
 * cardinality values tag both timers and spans, and the high cardinality ones only spans.
 */
public class ServerCallConvention implements ObservationConvention<ServerCallContext> {
  /** The convention that applies when no other is given. */
  public ServerCallConvention() {}

  @Override
  public boolean supportsContext(Observation.Context context) {
    return context instanceof ServerCallContext;
  }

  @Override
  public String getName() {
    return "ringcall.server.calls";
  }

  @Override
  public String getContextualName(ServerCallContext context) {
    return context.call().function();
  }

  @Override
  public KeyValues getLowCardinalityKeyValues(ServerCallContext context) {
    return CallAttributes.tags(context.call().function(), context.call().kind(), context.outcome());
  }

  @Override
  public KeyValues getHighCardinalityKeyValues(ServerCallContext context) {
    String caller = context.call().caller().address();
    return CallAttributes.rpc(context.call().function(), context.outcome())
        .and(CallAttributes.peer("client", caller))
        .and("caller", caller);
  }
}
