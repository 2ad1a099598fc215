package io.ringcall.micrometer;

import io.micrometer.observation.transport.Kind;
import io.micrometer.observation.transport.ReceiverContext;
import io.ringcall.server.IncomingCall;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What a {@link ServerCallConvention} knows of a call. A tracer reads from its metadata. */
public final class ServerCallContext extends ReceiverContext<IncomingCall> {
  private final IncomingCall call;
  private volatile @Nullable String outcome;

  ServerCallContext(IncomingCall call) {
    super((carrier, key) -> carrier.metadata().get(key), Kind.SERVER);
    this.call = call;
    setCarrier(call);
  }

  /** The call that is observed. */
  public IncomingCall call() {
    return call;
  }

  /** How the call ended, such as {@code success} or {@code timeout}. Empty until it has. */
  public Optional<String> outcome() {
    return Optional.ofNullable(outcome);
  }

  void end(String outcome) {
    this.outcome = outcome;
  }
}
