package io.ringcall.internal.caller;

import io.ringcall.DeviceCallException.Reason;
import io.ringcall.internal.Log;
import io.ringcall.internal.flow.Demand;
import io.ringcall.internal.flow.FlowEnd;
import io.ringcall.internal.flow.ItemReceiver;
import io.ringcall.internal.flow.ItemSender;
import io.ringcall.internal.loop.Activity;
import io.ringcall.internal.loop.EventLoop;
import io.ringcall.internal.loop.Timed;
import io.ringcall.internal.payload.Payloads;
import io.ringcall.internal.payload.SlotWriter;
import io.ringcall.internal.wire.Feature;
import io.ringcall.internal.wire.NativeFrame;
import io.ringcall.internal.wire.Refusal;
import io.ringcall.internal.wire.RequestTime;
import io.ringcall.internal.wire.Status;
import io.ringcall.internal.wire.StreamOpening;
import io.ringcall.internal.wire.Terms;
import io.ringcall.internal.wire.WireException;
import java.nio.ByteBuffer;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The part of an {@link Exchange} that only a stream needs: the receiver of its results, the sender
 * of its argument's items, and its two deadlines. Owned as the exchange is.
 */
final class ExchangeStreams implements ItemSender.Owner<Object> {
  final ItemReceiver results;

  // The exchange's deadline is the first of these while it waits, and the second once it is sent.
  long openByNanos;
  long endByNanos = Timed.NO_DEADLINE;
  boolean endInherited;

  private final Exchange<?, ?> exchange;
  private final boolean hasResults;

  /** Null unless the function streams an argument. */
  private final @Nullable ItemSender<Object> arguments;

  /** The connection that holds it. */
  private @Nullable FlowEnd end;

  private Source source = Source.UNOPENED;
  private boolean hasRun;

  private enum Source {
    UNOPENED,
    OPEN,
    CLOSED
  }

  ExchangeStreams(Exchange<?, ?> exchange) {
    EventLoop loop = exchange.route.dispatcher().loop;
    String name = exchange.function.name();
    this.exchange = exchange;
    this.hasResults = exchange.function.kind().streamsResults();
    this.results = new ItemReceiver(loop, name);
    this.arguments =
        exchange.function.kind().streamsArguments()
            ? new ItemSender<>(loop, this, Activity.Kind.SOURCE, exchange.function)
            : null;
  }

  /** What it needs that the service lacks, or null. */
  @Nullable Feature missingFrom(Terms terms) {
    if (arguments != null && !terms.has(Feature.STREAMED_ARGUMENTS)) {
      return Feature.STREAMED_ARGUMENTS;
    }
    return hasDeadline() && !terms.has(Feature.STREAM_DEADLINES) ? Feature.STREAM_DEADLINES : null;
  }

  /** The flags of the request that opens it. */
  int flags(long nowNanos) {
    int items = arguments == null ? 0 : NativeFrame.FLAG_ITEMS;
    return hasDeadline()
        ? items | NativeFrame.FLAG_DEADLINE | RequestTime.flags(endByNanos - nowNanos)
        : items;
  }

  /** Binds it to a connection, and returns the extra word of the request that opens it. */
  long open(FlowEnd on, int id, long nowNanos) {
    end = on;
    exchange.deadlineNanos = endByNanos;
    return hasDeadline()
        ? StreamOpening.pack(results.open(on, id, StreamOpening.MAX_DEMAND), endByNanos - nowNanos)
        : results.open(on, id, Demand.UNBOUNDED);
  }

  /**
   * Subscribes to the argument's source. Nothing is asked of it before the service's first CREDIT,
   * so an exchange that is turned away can go elsewhere with the same subscription.
   */
  void openSource() {
    if (arguments != null && source == Source.UNOPENED) {
      source = Source.OPEN;
      exchange.openSource(arguments);
    }
  }

  /** Whether the service has shown that its handler started. */
  boolean hasRun() {
    return hasRun;
  }

  /** It has left its connection, and may wait for another. */
  void onVacated() {
    results.stop();
    end = null;
    exchange.deadlineNanos = openByNanos;
  }

  void onItem(Connection from, ByteBuffer buffer, int body, int length) {
    if (!hasResults) {
      throw new WireException(exchange.function.name() + " has one result, and sent an item");
    }
    onRunning();
    results.onItem();
    if (exchange.onResultItem(from, buffer, body, length)) {
      results.onConsumed(length);
    }
  }

  void onCredit(long items, long bytes) {
    ItemSender<Object> sender = sender();
    onRunning();
    if (!sender.isOpen() && end != null) {
      sender.open(end, exchange.id, 0);
    }
    sender.credit(items, bytes);
  }

  /** The handler wants no more items, though its results go on. */
  void onArgumentsCancelled() {
    sender();
    onRunning();
    closeSource();
    if (end != null) {
      end.messagesOut.withdraw(exchange.id);
    }
  }

  /** The exchange's listener has ended. */
  void stop() {
    results.stop();
    closeSource();
  }

  @Override
  public void encode(Object item, SlotWriter payload) {
    Payloads.encodeItem(exchange.function, item, payload);
  }

  @Override
  public void write(Object item, SlotWriter payload) {
    Connection on = Objects.requireNonNull(exchange.connection);
    try {
      Payloads.encodeItem(on.resolve(exchange.function), item, payload);
    } catch (Throwable e) {
      String problem = "cannot write an item: " + Log.describe(e);
      throw exchange.failure(on, Reason.BAD_ARGUMENTS, 0, true, problem, e);
    }
    if (payload.exceeded()) {
      String problem = "an item takes %d bytes, and %s".formatted(payload.length(), on.limit());
      throw exchange.failure(on, Reason.TOO_LARGE, 0, true, problem, null);
    }
  }

  @Override
  public void onSourceEnded(@Nullable Throwable error) {
    source = Source.CLOSED;
    if (error != null) {
      onSendFailed(error);
    } else if (end != null) {
      end.outbox.signal(NativeFrame.END, exchange.id, Status.OK, 0);
    }
  }

  @Override
  public void onSendFailed(Throwable error) {
    if (end != null) {
      end.messagesOut.withdraw(exchange.id);
      end.outbox.signal(NativeFrame.END, exchange.id, Status.BAD_ITEMS, 0);
    } else {
      exchange.route.dispatcher().onCancelled(exchange);
    }
    Object peer = exchange.route.dispatcher().name;
    exchange.fail(
        error instanceof Refusal noMemory
            ? exchange.failure(peer, Reason.OVERLOADED, 0, true, noMemory.text, null)
            : error);
  }

  private boolean hasDeadline() {
    return endByNanos != Timed.NO_DEADLINE;
  }

  // An eager request has been kept until now, in case the service asked for its pieces again.
  private void onRunning() {
    if (!hasRun && end != null) {
      hasRun = true;
      end.messagesOut.withdraw(exchange.id);
    }
  }

  private void closeSource() {
    Source before = source;
    source = Source.CLOSED;
    if (arguments != null && before == Source.OPEN) {
      arguments.stop();
      exchange.cancelSource();
    }
  }

  private ItemSender<Object> sender() {
    if (arguments == null) {
      throw new WireException(
          exchange.function.name() + " streams no argument, and was sent credit or a cancel");
    }
    return arguments;
  }
}
