package io.ringcall.internal.caller;

import static io.ringcall.internal.wire.NativeFrame.HEADER_LENGTH;

import io.ringcall.DeviceCallException;
import io.ringcall.DeviceCallException.Reason;
import io.ringcall.DeviceFunction;
import io.ringcall.DeviceFunction.Kind;
import io.ringcall.Dialect;
import io.ringcall.internal.Log;
import io.ringcall.internal.buffer.BufferFrames;
import io.ringcall.internal.buffer.Lender;
import io.ringcall.internal.dialect.MetadataFrames;
import io.ringcall.internal.flow.ClaimPool;
import io.ringcall.internal.flow.FlowEnd;
import io.ringcall.internal.flow.LargeMessage;
import io.ringcall.internal.flow.MessageReceiver;
import io.ringcall.internal.flow.Pace;
import io.ringcall.internal.link.Link;
import io.ringcall.internal.link.Peer;
import io.ringcall.internal.link.Rejection;
import io.ringcall.internal.payload.Payloads;
import io.ringcall.internal.payload.SlotReader;
import io.ringcall.internal.payload.SlotWriter;
import io.ringcall.internal.payload.TrailingArray;
import io.ringcall.internal.replica.Replica;
import io.ringcall.internal.wire.Body;
import io.ringcall.internal.wire.Feature;
import io.ringcall.internal.wire.NativeFrame;
import io.ringcall.internal.wire.RequestTime;
import io.ringcall.internal.wire.Status;
import io.ringcall.internal.wire.Terms;
import io.ringcall.internal.wire.Welcome;
import io.ringcall.internal.wire.WireException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A caller of the native dialect: replies in any order, cancel, streams and large messages. */
final class NativeConnection extends FlowEnd implements Connection {
  private final Replica<Connection> replica;
  private final Shared shared;
  private final Leases leases;
  private final Peer peer;
  private final SlotReader reader = new SlotReader();
  private final MetadataFrames replyMetadata = new MetadataFrames();

  private FunctionTable table;
  private ExchangeTable slots = new ExchangeTable(0, 0);
  private ExchangeTable streams = slots;

  /** Made for the first call that lends a buffer. */
  private @Nullable Lender lender;

  /** The latest function that was found to fit the service, and to need none of its features. */
  private @Nullable DeviceFunction<?, ?> lastOrdinary;

  private boolean welcomed;
  private boolean draining;

  NativeConnection(Replica<Connection> replica, Shared shared, Link link) {
    super(shared.loop(), link, shared.settings(), shared.budget());
    this.replica = replica;
    this.shared = shared;
    this.peer = link.peer();
    this.leases = new Leases(shared, this);
    this.table = new FunctionTable(List.of(), false, shared.interfaces());
  }

  @Override
  public void start() {
    ByteBuffer terms = ByteBuffer.wrap(wanted.toBytes());
    outbox.send(terms, NativeFrame.HELLO, 0, 0, RequestTime.stamp(loop.nanoTime()));
  }

  @Override
  public Replica<Connection> replica() {
    return replica;
  }

  @Override
  public int capacity() {
    return draining ? slots.size() - slots.free() : slots.size();
  }

  @Override
  public int roomFor(Exchange<?, ?> exchange) {
    if (draining
        || (exchange.state == Exchange.State.WAITING_FOR_MEMORY && !account.allowsMore(true))) {
      return 0;
    }
    // A stream does not wait for the link, so its request may join the outbox's backlog.
    return exchange.isStream() ? streams.free() : outbox.isFull() ? 0 : slots.free();
  }

  @Override
  public SendOutcome send(Exchange<?, ?> exchange, long nowNanos) {
    if (exchange.function != lastOrdinary) {
      boolean lends = !Payloads.buffersOf(exchange.function).isEmpty();
      DeviceCallException unfit = whyUnfit(exchange, lends);
      if (unfit != null) {
        return new SendOutcome.Refused(unfit);
      } else if (lends) {
        return sendLending(exchange, nowNanos);
      } else if (!exchange.isStream()) {
        lastOrdinary = exchange.function;
      }
    }
    return write(exchange, null, nowNanos);
  }

  private SendOutcome sendLending(Exchange<?, ?> exchange, long nowNanos) {
    Lender.Lending lending = lender().begin();
    try {
      SendOutcome outcome = write(exchange, lending, nowNanos);
      if (exchange.connection != null) {
        lending.onSent(exchange.id);
      }
      return outcome;
    } finally {
      lending.closeUnlessSent();
    }
  }

  private SendOutcome write(
      Exchange<?, ?> exchange, Lender.@Nullable Lending lending, long nowNanos) {
    int maxMessage = terms().maxMessage();
    int limit = account.allowsMore(true) ? maxMessage : Math.min(maxMessage, limitWithoutBulk());
    SlotWriter payload = exchange.isStream() ? outbox.open(limit) : outbox.tryOpen(limit);
    if (payload == null) {
      return SendOutcome.Progress.NO_ROOM;
    }
    try {
      DeviceCallException failure =
          lending == null
              ? exchange.encode(payload, this)
              : LentArguments.encode(exchange, lending, payload, this);
      if (failure == null) {
        return commit(exchange, payload, nowNanos);
      }
      return payload.exceeded() && payload.length() <= maxMessage
          ? SendOutcome.Progress.NO_MEMORY
          : new SendOutcome.Refused(failure);
    } finally {
      payload.close();
    }
  }

  private Lender lender() {
    if (lender == null) {
      lender = new Lender(this, link.remoteMemory(), this::failUnrun);
    }
    return lender;
  }

  private void failUnrun(int id, Reason reason, String problem) {
    Exchange<?, ?> exchange = find(id);
    if (exchange != null) {
      cancel(exchange);
      exchange.fail(this, reason, false, problem);
    }
  }

  // An older service never says that it has taken a request, so waiting for that might never end.
  private int limitWithoutBulk() {
    boolean small = account.allowsMore(false) || !terms().has(Feature.GROWING_WINDOWS);
    return Math.max(small ? NativeFrame.EAGER_LIMIT : 0, outbox.slotCapacity());
  }

  /** Why this service cannot take the exchange, or null. */
  private @Nullable DeviceCallException whyUnfit(Exchange<?, ?> exchange, boolean lends) {
    Feature missing = exchange.streams == null ? null : exchange.streams.missingFrom(terms());
    if (lends && !terms().has(Feature.SHARED_BUFFERS)) {
      missing = Feature.SHARED_BUFFERS;
    }
    if (missing != null) {
      return exchange.failure(this, Reason.PROTOCOL, 0, false, missing.describeAbsence(), null);
    }
    String mismatch = table.mismatch(exchange.function);
    return mismatch == null
        ? null
        : exchange.failure(this, Reason.BAD_ARGUMENTS, 0, false, mismatch, null);
  }

  private SendOutcome commit(Exchange<?, ?> exchange, SlotWriter payload, long nowNanos) {
    long argumentsLength = payload.length();
    byte[] metadata = exchange.route.metadata();
    if (metadata.length > 0) {
      payload.extendLimit(metadata.length);
      payload.writeBytes(metadata);
    }
    int id = tableOf(exchange).lease(exchange);
    int flags;
    long extra;
    if (exchange.streams != null) {
      flags = exchange.streams.flags(nowNanos);
      extra = exchange.streams.open(this, id, nowNanos);
    } else {
      long leftNanos = exchange.deadlineNanos - nowNanos;
      boolean oneWay = exchange.function.kind() == Kind.FIRE_AND_FORGET;
      flags = RequestTime.flags(leftNanos) | (oneWay ? NativeFrame.FLAG_ONE_WAY : 0);
      extra = RequestTime.pack(nowNanos, leftNanos);
    }
    flags |= payload.hasNullArgument() ? NativeFrame.FLAG_NULL_ARGUMENT : 0;
    int kind = NativeFrame.kind(NativeFrame.REQUEST, flags, metadata.length);
    if (outbox.leavesAtOnce(payload)) {
      outbox.send(payload, kind, id, exchange.function.id(), extra);
      leases.add(exchange, id);
      shared.counters().onSent(exchange, false);
      return SendOutcome.Progress.SENT;
    }
    Pace pace = Pace.ofRequest(argumentsLength);
    messagesOut.send(payload, kind, id, exchange.function.id(), extra, pace);
    leases.add(exchange, id);
    boolean saysTaken = terms().has(Feature.GROWING_WINDOWS);
    shared.counters().onSent(exchange, messagesOut.awaitsMemory(id, saysTaken));
    return messagesOut.has(id) ? SendOutcome.Progress.ANNOUNCED : SendOutcome.Progress.SENT;
  }

  @Override
  public <A extends @Nullable Object, R extends @Nullable Object> DeviceFunction<A, R> resolve(
      DeviceFunction<A, R> function) {
    return table.resolve(function);
  }

  @Override
  public void cancel(Exchange<?, ?> exchange) {
    messagesOut.withdraw(exchange.id);
    outbox.signal(NativeFrame.CANCEL, exchange.id, 0, 0);
  }

  @Override
  public boolean pollForResult() {
    return !draining && link.pollIf(NativeConnection::isResultOrPing);
  }

  // Any other frame could run someone else's code, as a retry or a lost connection can.
  private static boolean isResultOrPing(ByteBuffer buffer, int frame, int length) {
    if (length < HEADER_LENGTH) {
      return false;
    }
    int type = NativeFrame.type(buffer, frame);
    int status = NativeFrame.code(buffer, frame);
    return type == NativeFrame.PING
        || (type == NativeFrame.REPLY
            && NativeFrame.flags(buffer, frame) == 0
            && (status == Status.OK || status == Status.EMPTY));
  }

  @Override
  protected void receive(int kind, ByteBuffer buffer, int frame, int bodyLength) {
    long idAndCode = NativeFrame.idAndCode(buffer, frame);
    int id = (int) idAndCode;
    int code = (int) (idAndCode >>> Integer.SIZE);
    if (kind == NativeFrame.REPLY && welcomed) {
      onReply(id, code, buffer, frame + HEADER_LENGTH, bodyLength);
    } else {
      receiveOther(kind, id, code, buffer, frame, bodyLength);
    }
  }

  /** Takes all but a reply in one frame, whose way the compiler should see by itself. */
  private void receiveOther(
      int kind, int id, int code, ByteBuffer buffer, int frame, int bodyLength) {
    int type = NativeFrame.typeOf(kind);
    int body = frame + HEADER_LENGTH;
    switch (type) {
      case NativeFrame.REPLY, NativeFrame.ITEM, NativeFrame.WELCOME -> {
        if (NativeFrame.isLarge(kind)) {
          expect(type, id, code, NativeFrame.announcedLength(buffer, frame, bodyLength));
        } else {
          onMessage(type, id, code, buffer, body, bodyLength);
        }
      }
      case NativeFrame.PIECE -> {
        if (!messagesIn.onPiece(id, code, buffer, body, bodyLength)) {
          throw new WireException("a piece at " + code + " continues no message");
        }
      }
      case NativeFrame.PROCEED -> onProceed(id, code);
      case NativeFrame.WINDOW ->
          onWindow(messagesOut.uploadCredit::onGranted, NativeFrame.extra(buffer, frame));
      case NativeFrame.CREDIT, NativeFrame.CANCEL ->
          onArgumentControl(type, id, code, NativeFrame.extra(buffer, frame));
      case NativeFrame.METADATA -> onMetadata(id, code, buffer, body, bodyLength);
      case NativeFrame.PING -> {}
      case NativeFrame.GOODBYE -> onGoodbye();
      case NativeFrame.REJECT -> end(Rejection.read(buffer, frame, HEADER_LENGTH + bodyLength));
      default -> {
        if (lender == null || !BufferFrames.includes(type, terms())) {
          throw unexpected(type);
        }
        lender.receive(type, buffer, frame, bodyLength);
      }
    }
  }

  @Override
  protected void receiveItem(int id, ByteBuffer buffer, int body, int length) {
    if (!welcomed) {
      throw unexpected(NativeFrame.ITEM);
    }
    Exchange<?, ?> exchange = find(id);
    if (exchange != null && exchange.streams != null) {
      exchange.streams.onItem(this, buffer, body, length);
    } else {
      shared.counters().countStaleReply();
    }
  }

  private void onProceed(int id, int code) {
    Exchange<?, ?> exchange = find(id);
    if (exchange != null) {
      shared.counters().onSent(exchange, false);
    }
    if (code == NativeFrame.TAKEN) {
      messagesOut.onTaken(id);
    } else {
      messagesOut.proceed(id);
    }
  }

  private void expect(int type, int id, int status, long length) {
    boolean isPayload = status == Status.OK || status == Status.DECLARED_ERROR;
    int resultLimit = isPayload ? terms().maxMessage() : NativeFrame.MAX_TEXT_LENGTH;
    int limit = type == NativeFrame.WELCOME ? Welcome.MAX_LENGTH : resultLimit;
    if (length > limit) {
      throw new WireException(
          "a message of %d bytes exceeds the limit of %d (max-message)".formatted(length, limit));
    }
    if (messagesIn.size() > leases.size()) {
      throw new WireException("more large messages were announced than there are calls");
    }
    messagesIn.expect(id, (int) length, Pace.PUSHED, new Announced(type, id, status));
  }

  private void onMessage(int type, int id, int code, ByteBuffer buffer, int body, int length) {
    if (welcomed == (type == NativeFrame.WELCOME)) {
      throw unexpected(type);
    }
    if (type == NativeFrame.WELCOME) {
      onWelcome(Welcome.read(Body.copy(buffer, body, length)));
    } else if (type == NativeFrame.ITEM) {
      receiveItem(id, buffer, body, length);
    } else {
      onReply(id, code, buffer, body, length);
    }
  }

  private void onReply(int id, int status, ByteBuffer buffer, int body, int length) {
    Exchange<?, ?> exchange = find(id);
    if (exchange == null) {
      shared.counters().countStaleReply();
      return;
    }
    resultSizes.observe(exchange.function.id(), length, length > outbox.slotCapacity());
    if (status == Status.UNAVAILABLE
        && draining
        && !exchange.hasEnded()
        && (exchange.streams == null || !exchange.streams.hasRun())) {
      vacate(exchange);
      shared.listener().onTurnedAway(exchange);
      closeIfDrained();
    } else {
      exchange.onReply(this, status, buffer, body, length);
    }
  }

  private void onArgumentControl(int type, int id, int bytes, long items) {
    if (!welcomed || !terms().has(Feature.STREAMED_ARGUMENTS)) {
      throw unexpected(type);
    }
    Exchange<?, ?> exchange = streams.find(id);
    ExchangeStreams open = exchange == null ? null : exchange.streams;
    if (open != null && type == NativeFrame.CANCEL) {
      open.onArgumentsCancelled();
    } else if (open != null) {
      open.onCredit(NativeFrame.demand(items), Integer.toUnsignedLong(bytes));
    }
  }

  private void onMetadata(int id, int code, ByteBuffer buffer, int body, int length) {
    if (!welcomed || !terms().has(Feature.REPLY_METADATA)) {
      throw unexpected(NativeFrame.METADATA);
    }
    Map<String, String> metadata = replyMetadata.receive(code, buffer, body, length);
    Exchange<?, ?> exchange = find(id);
    if (metadata != null && exchange != null) {
      exchange.onMetadata(metadata, code == MetadataFrames.TRAILERS);
    }
  }

  private void onWelcome(Welcome welcome) {
    Terms terms = wanted.meet(welcome.terms());
    table = new FunctionTable(welcome.functions(), terms.has(Feature.NAMES), shared.interfaces());
    reader.carryNull(terms.has(Feature.NAMES));
    slots = new ExchangeTable(0, terms.slots());
    streams = new ExchangeTable(terms.slots(), terms.maxStreams());
    welcomed = true;
    int askedSlotSize = shared.settings().slotSize(Dialect.NATIVE);
    if (terms.slots() < wanted.slots() || terms.slotSize() < askedSlotSize) {
      Log.warn(
          "%s granted slots=%d and slot-size=%d, where this caller asked for %d and %d"
              .formatted(this, terms.slots(), terms.slotSize(), wanted.slots(), askedSlotSize));
    }
    beginFlow(terms, welcome.terms().livenessMillis());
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
    shared.listener().onReleased(exchange, draining);
    closeIfDrained();
  }

  private void vacate(Exchange<?, ?> exchange) {
    messagesOut.withdraw(exchange.id);
    tableOf(exchange).release(exchange.id);
    leases.remove(exchange);
    if (lender != null) {
      lender.onAnswered(exchange.id);
    }
  }

  private @Nullable Exchange<?, ?> find(int id) {
    return (NativeFrame.index(id) < slots.size() ? slots : streams).find(id);
  }

  private ExchangeTable tableOf(Exchange<?, ?> exchange) {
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
  protected void onFlowEnded(@Nullable Throwable cause) {
    draining = true;
    if (lender != null) {
      lender.close();
    }

    List<Exchange<?, ?>> lost = leases.clear();
    replica.onEnded(this, cause, true);
    leases.fail(lost, cause);
  }

  @Override
  protected void onGone() {
    shared.listener().onLinkGone();
  }

  @Override
  protected Pace paceOfItem(long length) {
    return Pace.ofArgumentItem(length);
  }

  @Override
  protected void onRoomForCalls() {
    shared.listener().onRoom();
  }

  @Override
  public SlotReader reader() {
    return reader;
  }

  @Override
  public String limit() {
    return terms().describeMaxMessage();
  }

  @Override
  public String timeoutHint() {
    return "";
  }

  Peer peer() {
    return peer;
  }

  @Override
  public String transport() {
    return peer.transport();
  }

  @Override
  public List<Welcome.Entry> functions() {
    return table.functions();
  }

  @Override
  public String toString() {
    return replica.toString();
  }

  /** A large reply, item or welcome, whose pieces are on their way. */
  private final class Announced implements MessageReceiver.Recipient {
    private final int type;
    private final int id;
    private final int status;

    Announced(int type, int id, int status) {
      this.type = type;
      this.id = id;
      this.status = status;
    }

    @Override
    public @Nullable TrailingArray findArray(ByteBuffer start, int length) {
      Exchange<?, ?> exchange = status == Status.OK ? find(id) : null;
      return exchange == null
          ? null
          : TrailingArray.find(resolve(exchange.function).result(), start, length);
    }

    @Override
    public void onMessage(LargeMessage message, ClaimPool.@Nullable Claim claim) {
      reader.endWith(message.array);
      try {
        NativeConnection.this.onMessage(type, id, status, message.bytes, 0, message.length);
      } finally {
        reader.endWith(null);
      }
    }
  }
}
