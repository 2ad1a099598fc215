package io.ringcall.client;

import io.ringcall.DeviceCallException.Reason;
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
  private final Dispatcher dispatcher;
  private final Connection connection;
  private final DeadlineQueue<Exchange<?, ?>> inFlight;

  Leases(Dispatcher dispatcher, Connection connection) {
    this.dispatcher = dispatcher;
    this.connection = connection;
    this.inFlight = new DeadlineQueue<>(dispatcher.loop, this::onDeadline);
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
    inFlight.add(exchange);
  }

  void remove(Exchange<?, ?> exchange) {
    exchange.connection = null;
    inFlight.remove(exchange);
  }

  /** Frees every slot. Their subscribers hear of it in {@link #fail}. */
  List<Exchange<?, ?>> clear() {
    List<Exchange<?, ?>> lost = inFlight.clear();
    for (Exchange<?, ?> exchange : lost) {
      exchange.connection = null;
      dispatcher.counters.retire(exchange);
    }
    return lost;
  }

  void fail(List<Exchange<?, ?>> lost, @Nullable Throwable cause) {
    for (Exchange<?, ?> exchange : lost) {
      if (cause == null) {
        exchange.fail(connection, Reason.CLOSED, true, "the device was closed before the reply");
      } else {
        String problem = "the connection was lost before the reply: " + Log.describe(cause);
        exchange.fail(exchange.failure(connection, Reason.UNAVAILABLE, 0, true, problem, cause));
      }
    }
  }

  private void onDeadline(Exchange<?, ?> exchange) {
    long now = dispatcher.loop.nanoTime();
    long livenessNanos = dispatcher.settings.nanos(Option.LIVENESS);
    if (exchange.isStream()) {
      // A stream's deadline bounds only its wait to be opened.
      inFlight.postpone(exchange, now + Values.MAX_DURATION.toNanos());
    } else if (exchange.overdue) {
      connection.onUnanswered(
          exchange,
          new IOException(
              "%s was still unanswered %s (liveness) after its deadline%s"
                  .formatted(
                      exchange.function.name(),
                      Values.format(livenessNanos),
                      connection.timeoutHint())));
    } else {
      exchange.overdue = true;
      inFlight.postpone(exchange, now + livenessNanos);
      if (!exchange.hasEnded()) {
        connection.cancel(exchange);
        String problem = "no reply " + Dispatcher.within(exchange) + connection.timeoutHint();
        exchange.fail(connection, Reason.TIMEOUT, true, problem);
      }
    }
  }
}
