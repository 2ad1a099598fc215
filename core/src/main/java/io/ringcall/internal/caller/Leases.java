package io.ringcall.internal.caller;

import io.ringcall.DeviceCallException.Reason;
import io.ringcall.internal.Heap;
import io.ringcall.internal.Log;
import io.ringcall.internal.config.Option;
import io.ringcall.internal.config.Values;
import io.ringcall.internal.loop.DeadlineQueue;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The exchanges in flight on one connection, in the order sent, and their deadlines. A slot leaves
 * only when it is answered or the connection is gone. Owned by the loop.
 */
final class Leases {
  private final Connection.Shared shared;
  private final Connection connection;
  private final @Nullable SharedLimits limits;
  private final DeadlineQueue<Exchange<?, ?>> inFlight;

  Leases(Connection.Shared shared, Connection connection) {
    this.shared = shared;
    this.connection = connection;
    this.limits = shared.limits();
    this.inFlight = new DeadlineQueue<>(shared.loop(), this::onDeadline);
  }

  int size() {
    return inFlight.size();
  }

  @Nullable Exchange<?, ?> oldest() {
    return inFlight.first();
  }

  void add(Exchange<?, ?> exchange, int id) {
    exchange.connection = connection;
    exchange.id = id;
    exchange.state = Exchange.State.IN_FLIGHT;
    inFlight.add(exchange);
  }

  void remove(Exchange<?, ?> exchange) {
    inFlight.remove(exchange);
    detach(exchange);
  }

  /** Frees every slot. Their listeners hear of it in {@link #fail}. */
  List<Exchange<?, ?>> clear() {
    List<Exchange<?, ?>> lost = inFlight.clear();
    for (Exchange<?, ?> exchange : lost) {
      detach(exchange);
      shared.listener().onLost(exchange);
    }
    return lost;
  }

  void fail(List<Exchange<?, ?>> lost, @Nullable Throwable cause) {
    for (Exchange<?, ?> exchange : lost) {
      try {
        fail(exchange, cause);
      } catch (OutOfMemoryError full) {
        // Nothing else knows of these exchanges any more.
        Heap.awaitRoomAfter(full);
        fail(exchange, cause);
      }
    }
    if (cause != null && !lost.isEmpty()) {
      shared.listener().onFault(connection, "the connection was lost: " + Log.describe(cause));
    }
  }

  private void fail(Exchange<?, ?> exchange, @Nullable Throwable cause) {
    if (cause == null) {
      exchange.fail(connection, Reason.CLOSED, true, "the device was closed before the reply");
    } else {
      String problem = "the connection was lost before the reply: " + Log.describe(cause);
      exchange.retryOrFail(
          connection, exchange.failure(connection, Reason.UNAVAILABLE, 0, true, problem, cause));
    }
  }

  private void detach(Exchange<?, ?> exchange) {
    exchange.connection = null;
    if (exchange.streams != null) {
      exchange.streams.onVacated();
    } else if (limits != null) {
      limits.freeSlot();
    }
  }

  private void onDeadline(Exchange<?, ?> exchange) {
    long livenessNanos = shared.settings().nanos(Option.LIVENESS);
    if (exchange.state == Exchange.State.OVERDUE && connection.isCatchingUp()) {
      inFlight.setDeadline(exchange, shared.loop().nanoTime() + livenessNanos);
      return;
    }
    if (exchange.state == Exchange.State.OVERDUE) {
      connection.onUnanswered(
          exchange,
          new IOException(
              "%s was still unanswered %s (liveness) after its deadline%s"
                  .formatted(
                      exchange.function.name(),
                      Values.format(livenessNanos),
                      connection.timeoutHint())));
      return;
    }
    String problem = "no reply " + exchange.describeDeadline() + connection.timeoutHint();
    exchange.state = Exchange.State.OVERDUE;
    inFlight.setDeadline(exchange, shared.loop().nanoTime() + livenessNanos);
    if (!exchange.hasEnded()) {
      shared.listener().onFault(connection, problem);
      connection.cancel(exchange);
      exchange.fail(connection, Reason.TIMEOUT, true, problem);
    }
  }
}
