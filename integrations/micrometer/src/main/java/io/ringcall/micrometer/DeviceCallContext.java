package io.ringcall.micrometer;

import io.micrometer.observation.transport.Kind;
import io.micrometer.observation.transport.SenderContext;
import io.ringcall.client.OutgoingCall;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What a {@link DeviceCallConvention} knows of a call. A tracer writes into its metadata. */
public final class DeviceCallContext extends SenderContext<OutgoingCall> {
  private final OutgoingCall call;
  private final String device;
  private volatile @Nullable String outcome;

  DeviceCallContext(OutgoingCall call, String device) {
    super((carrier, key, value) -> call.putMetadata(key, value), Kind.CLIENT);
    this.call = call;
    this.device = device;
    setCarrier(call);
    setRemoteServiceName(device);
  }

  /** The call that is observed. */
  public OutgoingCall call() {
    return call;
  }

  /** The name that the device was given. */
  public String device() {
    return device;
  }

  /** How the call ended, such as {@code success} or {@code timeout}. Empty until it has. */
  public Optional<String> outcome() {
    return Optional.ofNullable(outcome);
  }

  void end(String outcome) {
    this.outcome = outcome;
  }
}
