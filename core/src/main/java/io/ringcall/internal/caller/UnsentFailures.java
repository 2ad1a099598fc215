package io.ringcall.internal.caller;

import io.ringcall.DeviceCallException;
import io.ringcall.DeviceCallException.Reason;
import io.ringcall.Dialect;
import io.ringcall.internal.Log;
import io.ringcall.internal.caller.Exchange.State;
import io.ringcall.internal.config.Option;
import io.ringcall.internal.replica.Reachability;
import io.ringcall.internal.replica.Replicas;
import org.jspecify.annotations.Nullable;

/** Says why a dispatcher does not send an exchange. On the loop, unless a method says not. */
final class UnsentFailures {
  private final Dispatcher dispatcher;

  UnsentFailures(Dispatcher dispatcher) {
    this.dispatcher = dispatcher;
  }

  /** Any thread. */
  DeviceCallException closed(Exchange<?, ?> exchange) {
    return failure(exchange, Reason.CLOSED, "the device is closed", null);
  }

  /** Any thread. */
  DeviceCallException tooManyWait(Exchange<?, ?> exchange) {
    String problem =
        "no slot is free, and %d calls already wait (max-waiting)%s"
            .formatted(
                dispatcher.settings.get(Option.MAX_WAITING), dispatcher.replicas.whyUnreachable());
    return failure(exchange, Reason.OVERLOADED, problem, null);
  }

  DeviceCallException waitedTooLong(Exchange<?, ?> exchange) {
    Replicas<?> replicas = dispatcher.replicas;
    String why =
        !replicas.isConnected()
            ? replicas.whyUnreachable()
            : exchange.state == State.WAITING_FOR_MEMORY
                ? "; it waited behind other large messages (message-budget, at either end)"
                : "; it waited for one of " + dispatcher.counters.slots() + " slots (slots)";
    String problem =
        (exchange.attempts() == null ? "never sent " : "not sent again ")
            + exchange.describeDeadline()
            + why;
    return failure(exchange, Reason.TIMEOUT, problem, replicas.lastError());
  }

  /** Null unless the service is unreachable, and the exchange will not wait for it. */
  @Nullable DeviceCallException ifFailsFast(Exchange<?, ?> exchange) {
    Replicas<?> replicas = dispatcher.replicas;
    if (!exchange.route.routing().failFast()
        || replicas.reachability() != Reachability.UNREACHABLE
        || replicas.refusal() != null) {
      return null;
    }
    String problem = "nothing is connected (fail-fast)" + replicas.whyUnreachable();
    return failure(exchange, Reason.UNAVAILABLE, problem, replicas.lastError());
  }

  /** For an exchange that has found no room. Null if waiting may help. */
  @Nullable DeviceCallException ifHopeless(Exchange<?, ?> exchange, WaitingCalls waiting) {
    if (exchange.isStream() && dispatcher.settings.dialect() == Dialect.PLAIN) {
      return failure(exchange, Reason.PROTOCOL, "the plain dialect cannot carry a stream", null);
    }
    DeviceCallException refusal = dispatcher.replicas.refusal();
    if (refusal != null) {
      return exchange.failure(
          dispatcher.name,
          refusal.reason(),
          refusal.status(),
          false,
          Log.describe(refusal),
          refusal);
    }
    int maxStreams = dispatcher.settings.get(Option.MAX_STREAMS);
    boolean allTaken =
        exchange.state != State.WAITING_FOR_MEMORY && dispatcher.replicas.isConnected();
    if (exchange.isStream() && (allTaken || waiting.countLike(exchange) >= maxStreams)) {
      String problem =
          "as many streams are open as the two ends allow (max-streams, %d here)"
              .formatted(maxStreams);
      return failure(exchange, Reason.OVERLOADED, problem, null);
    }
    return null;
  }

  private DeviceCallException failure(
      Exchange<?, ?> exchange, Reason reason, String problem, @Nullable Throwable cause) {
    return exchange.failure(dispatcher.name, reason, 0, false, problem, cause);
  }
}
