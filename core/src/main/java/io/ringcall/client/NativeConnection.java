package io.ringcall.client;

import static io.ringcall.internal.wire.NativeFrame.HEADER_LENGTH;

import io.ringcall.DeviceCallException;
import io.ringcall.DeviceCallException.Reason;
import io.ringcall.DeviceFunction.Kind;
import io.ringcall.Dialect;
import io.ringcall.internal.Log;
import io.ringcall.internal.dialect.Assembly;
import io.ringcall.internal.dialect.LargeMessage;
import io.ringcall.internal.dialect.NativeEnd;
import io.ringcall.internal.link.Link;
import io.ringcall.internal.link.Rejection;
import io.ringcall.internal.payload.SlotReader;
import io.ringcall.internal.payload.SlotWriter;
import io.ringcall.internal.wire.Body;
import io.ringcall.internal.wire.NativeFrame;
import io.ringcall.internal.wire.RequestTime;
import io.ringcall.internal.wire.Status;
import io.ringcall.internal.wire.Terms;
import io.ringcall.internal.wire.Welcome;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A caller of the native dialect: replies in any order, cancel, streams and large messages. */
final class NativeConnection extends NativeEnd implements Connection {
  private final Replica replica;
  private final Dispatcher dispatcher;
  private final Leases leases;
  private final SlotReader reader = new SlotReader();
  private final LargeReplies largeReplies = new LargeReplies(this::onMessage);

  private final LargeRequests largeRequests = new LargeRequests(outbox);

  private Terms terms = wanted;
  private FunctionTable table = new FunctionTable(List.of());
  private SlotTable slots = new SlotTable(0, 0);
  private SlotTable streams = slots;
  private boolean welcomed;
  private boolean draining;

  NativeConnection(Replica replica, Dispatcher dispatcher, Link link) {
    super(dispatcher.loop, link, dispatcher.settings);
    this.replica = replica;
    this.dispatcher = dispatcher;
    this.leases = new Leases(dispatcher, this);
  }

  void sayHello() {
    outbox.sendBytes(NativeFrame.HELLO, 0, 0, RequestTime.stamp(loop.nanoTime()), wanted.toBytes());
  }

  @Override
  public int capacity() {
    return draining ? slots.size() - slots.free() : slots.size();
  }

  @Override
  public int roomFor(Exchange<?, ?> exchange) {
    if (exchange.isStream()) {
      return draining ? 0 : streams.free();
    }
    return draining || outbox.isFull() || (exchange.bulky && largeRequests.isFull())
        ? 0
        : slots.free();
  }

  @Override
  public boolean send(Exchange<?, ?> exchange, long nowNanos) {
    String mismatch = table.mismatch(exchange.function, exchange.isStream());
    if (mismatch != null) {
      dispatcher.failUnsent(
          exchange, exchange.failure(this, Reason.BAD_ARGUMENTS, 0, false, mismatch, null));
      return true;
    }
    int limit = terms.maxMessage();
    if (largeRequests.isFull() && !exchange.isStream()) {
      limit = Math.min(limit, Math.max(NativeFrame.EAGER_LIMIT, terms.slotSize()));
    }
    SlotWriter payload = exchange.isStream() ? outbox.open(limit) : outbox.tryOpen(limit);
    if (payload == null) {
      return false;
    }
    DeviceCallException failure;
    try {
      failure = exchange.encode(payload, this);
      if (failure == null) {
        commit(exchange, payload, nowNanos);
      } else if (payload.exceeded() && payload.length() <= terms.maxMessage()) {
        exchange.bulky = true;
        return false;
      }
    } finally {
      payload.close();
    }
    if (failure != null) {
      dispatcher.failUnsent(exchange, failure);
    } else if (!largeRequests.has(exchange.id)) {
      // A large fire-and-forget call is not sent yet: its reply completes it.
      exchange.onSent();
    }
    return true;
  }

  private void commit(Exchange<?, ?> exchange, SlotWriter payload, long nowNanos) {
    byte[] metadata = exchange.route.metadata();
    if (metadata.length > 0) {
      payload.extendLimit(metadata.length);
      payload.writeBytes(metadata);
    }
    int flags = 0;
    long extra;
    if (exchange instanceof Stream<?, ?> stream) {
      extra = stream.openingDemand();
    } else {
      long leftNanos = exchange.deadlineNanos - nowNanos;
      boolean oneWay = exchange.function.kind() == Kind.FIRE_AND_FORGET;
      flags = RequestTime.flags(leftNanos) | (oneWay ? NativeFrame.FLAG_ONE_WAY : 0);
      extra = RequestTime.pack(nowNanos, leftNanos);
    }
    int id = tableOf(exchange).lease(exchange);
    int kind = NativeFrame.kind(NativeFrame.REQUEST, flags, metadata.length);
    LargeMessage large = outbox.send(payload, kind, id, exchange.function.id(), extra);
    leases.add(exchange, id);
    if (large != null) {
      largeRequests.add(id, large, large.length() - metadata.length);
    }
  }

  @Override
  public void cancel(Exchange<?, ?> exchange) {
    largeRequests.remove(exchange.id);
    outbox.signal(NativeFrame.CANCEL, exchange.id, 0, 0);
  }

  void credit(Stream<?, ?> stream, long items, int bytes) {
    outbox.signal(NativeFrame.CREDIT, stream.id, bytes, items);
  }

  @Override
  protected void receive(int type, ByteBuffer buffer, int frame, int bodyLength) {
    int id = NativeFrame.id(buffer, frame);
    int code = NativeFrame.code(buffer, frame);
    int body = frame + HEADER_LENGTH;
    switch (type) {
      case NativeFrame.REPLY, NativeFrame.ITEM, NativeFrame.WELCOME -> {
        if ((NativeFrame.flags(buffer, frame) & NativeFrame.FLAG_LARGE) == 0) {
          onMessage(type, id, code, buffer, body, bodyLength);
        } else {
          long length = Assembly.announcedLength(buffer, body, bodyLength);
          largeReplies.announce(type, id, code, length, maxLength(type, code), leases.size() + 1);
        }
      }
      case NativeFrame.PIECE -> largeReplies.onPiece(id, code, buffer, body, bodyLength);
      case NativeFrame.PROCEED -> largeRequests.proceed(id);
      case NativeFrame.PING -> {}
      case NativeFrame.GOODBYE -> onGoodbye();
      case NativeFrame.REJECT -> end(Rejection.read(buffer, frame, HEADER_LENGTH + bodyLength));
      default -> throw unexpected(type);
    }
  }

  private int maxLength(int type, int status) {
    if (type == NativeFrame.WELCOME) {
      return Welcome.MAX_LENGTH;
    }
    return status == Status.OK ? terms.maxMessage() : NativeFrame.MAX_TEXT_LENGTH;
  }

  private void onMessage(int type, int id, int code, ByteBuffer buffer, int body, int length) {
    if (welcomed == (type == NativeFrame.WELCOME)) {
      throw unexpected(type);
    }
    if (type == NativeFrame.REPLY) {
      onReply(id, code, buffer, body, length);
    } else if (type == NativeFrame.WELCOME) {
      onWelcome(Welcome.read(Body.copy(buffer, body, length)));
    } else if (streams.find(id) instanceof Stream<?, ?> stream) {
      largeRequests.remove(id);
      stream.onItem(this, terms.streamWindow(), buffer, body, length);
    } else {
      dispatcher.counters.countStaleReply();
    }
  }

  private void onReply(int id, int status, ByteBuffer buffer, int body, int length) {
    Exchange<?, ?> exchange = (NativeFrame.index(id) < slots.size() ? slots : streams).find(id);
    if (exchange == null) {
      dispatcher.counters.countStaleReply();
    } else if (status == Status.UNAVAILABLE && draining && !exchange.hasEnded()) {
      vacate(exchange);
      dispatcher.onTurnedAway(exchange);
      closeIfDrained();
    } else {
      exchange.onReply(this, status, buffer, body, length);
    }
  }

  private void onWelcome(Welcome welcome) {
    terms = wanted.meet(welcome.terms());
    table = new FunctionTable(welcome.functions());
    slots = new SlotTable(0, terms.slots());
    streams = new SlotTable(terms.slots(), terms.maxStreams());
    welcomed = true;
    int askedSlotSize = dispatcher.settings.slotSize(Dialect.NATIVE);
    if (terms.slots() < wanted.slots() || terms.slotSize() < askedSlotSize) {
      Log.warn(
          "%s granted slots=%d and slot-size=%d, where this caller asked for %d and %d"
              .formatted(this, terms.slots(), terms.slotSize(), wanted.slots(), askedSlotSize));
    }
    begin(terms, welcome.terms().livenessMillis());
    replica.onOpen(this);
  }

  private void onGoodbye() {
    outbox.signal(NativeFrame.GOODBYE, 0, 0, 0);
    draining = true;
    replica.onGoodbye(this);
    closeIfDrained();
  }

  @Override
  public void release(Exchange<?, ?> exchange) {
    vacate(exchange);
    dispatcher.onReleased(exchange, draining);
    closeIfDrained();
  }

  private void vacate(Exchange<?, ?> exchange) {
    largeRequests.remove(exchange.id);
    tableOf(exchange).release(exchange.id);
    leases.remove(exchange);
  }

  private SlotTable tableOf(Exchange<?, ?> exchange) {
    return exchange.isStream() ? streams : slots;
  }

  @Override
  public void drain() {
    draining = true;
    closeIfDrained();
  }

  private void closeIfDrained() {
    if (draining && leases.size() == 0) {
      end(null);
    }
  }

  @Override
  public void close(@Nullable Throwable cause) {
    end(cause);
  }

  @Override
  protected void onEnded(@Nullable Throwable cause) {
    draining = true;

    List<Exchange<?, ?>> lost = leases.clear();
    replica.onEnded(this, cause, true);
    leases.fail(lost, cause);
  }

  @Override
  protected void onGone() {
    dispatcher.onLinkGone();
  }

  @Override
  public void onUnsentBytes(long change) {
    // Large requests bound themselves, and the rest is a few small frames for each slot.
  }

  @Override
  public void onRoom() {
    dispatcher.serveWaiters();
  }

  @Override
  public SlotReader reader() {
    return reader;
  }

  @Override
  public String limit() {
    return terms.describeMaxMessage();
  }

  @Override
  public String timeoutHint() {
    return "";
  }

  @Override
  public String transport() {
    return link.peer().transport();
  }

  @Override
  public List<RemoteFunction> functions() {
    return table.functions();
  }

  @Override
  public String toString() {
    return replica.toString();
  }
}
