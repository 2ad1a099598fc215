package io.ringcall.server;

import static io.ringcall.internal.wire.NativeFrame.HEADER_LENGTH;

import io.ringcall.internal.Log;
import io.ringcall.internal.buffer.Borrower;
import io.ringcall.internal.buffer.BufferFrames;
import io.ringcall.internal.config.Option;
import io.ringcall.internal.config.Values;
import io.ringcall.internal.flow.FlowEnd;
import io.ringcall.internal.flow.Pace;
import io.ringcall.internal.link.Link;
import io.ringcall.internal.link.SharedMemory;
import io.ringcall.internal.loop.Alarm;
import io.ringcall.internal.loop.Timed;
import io.ringcall.internal.service.HandlerTable;
import io.ringcall.internal.transport.Transports;
import io.ringcall.internal.wire.Body;
import io.ringcall.internal.wire.Feature;
import io.ringcall.internal.wire.Metadata;
import io.ringcall.internal.wire.NativeFrame;
import io.ringcall.internal.wire.Refusal;
import io.ringcall.internal.wire.RequestTime;
import io.ringcall.internal.wire.Status;
import io.ringcall.internal.wire.StreamOpening;
import io.ringcall.internal.wire.Terms;
import io.ringcall.internal.wire.Welcome;
import io.ringcall.internal.wire.WireException;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Serves the native dialect: takes one connection's frames to its calls. Owned by the loop. */
final class NativeSession extends FlowEnd implements Session {
  /** Unless the server's own options say more, a ring is cut down to this many bytes. */
  private static final int MAX_RING_BYTES = 16 << 20;

  private final AdmittedCaller admission;
  private final ServerResources resources;
  private final CallRunner runner;
  private final PendingRequests pending;
  private final Alarm helloOverdue;
  private final TransitClock transit = new TransitClock();
  private final ArrivalTime arrival = new ArrivalTime(loop, transit);
  private final Request request = new Request();

  /** For the slots and then the streams, each made at first use. Empty before the handshake. */
  private @Nullable NativeResponder[] responders = {};

  /** Made for the first call that lends a buffer. */
  private @Nullable Borrower borrower;

  private boolean draining;
  private boolean goodbyeHeard;
  private boolean linkGone;

  NativeSession(AdmittedCaller admission, Link link) {
    super(admission.loop(), link, admission.resources.settings, admission.resources.budget);
    this.admission = admission;
    this.resources = admission.resources;
    this.runner = new CallRunner(admission, new Caller(link.peer()), this::onIdle);
    this.pending = new PendingRequests(runner, this);
    this.helloOverdue = loop.newAlarm(this::onHelloOverdue);
    helloOverdue.setAfter(resources.settings.nanos(Option.HANDSHAKE_TIMEOUT));
  }

  @Override
  protected void receive(int kind, ByteBuffer buffer, int frame, int bodyLength) {
    int type = NativeFrame.typeOf(kind);
    if (isWelcomed() == (type == NativeFrame.HELLO)) {
      throw unexpected(type);
    }
    long extra = NativeFrame.extra(buffer, frame);
    if (type == NativeFrame.REQUEST) {
      onRequest(kind, extra, buffer, frame, bodyLength);
    } else {
      receiveOther(kind, extra, buffer, frame, bodyLength);
    }
  }

  /** Takes all but a request, whose way the compiler should see by itself. */
  private void receiveOther(int kind, long extra, ByteBuffer buffer, int frame, int bodyLength) {
    int type = NativeFrame.typeOf(kind);
    int id = NativeFrame.id(buffer, frame);
    switch (type) {
      case NativeFrame.CANCEL, NativeFrame.CREDIT -> onControl(type, id, extra, buffer, frame);
      case NativeFrame.ITEM -> onItemFrame(kind, id, buffer, frame, bodyLength);
      case NativeFrame.END -> onEndOfItems(id, NativeFrame.code(buffer, frame) != Status.OK);
      // A piece that nothing needs left before its message had memory, or its call had ended.
      case NativeFrame.PIECE ->
          messagesIn.onPiece(
              id, NativeFrame.code(buffer, frame), buffer, frame + HEADER_LENGTH, bodyLength);
      case NativeFrame.WINDOW -> onWindow(messagesIn.uploadWindow::onGivenBack, extra);
      case NativeFrame.PING -> transit.observe(extra, loop.nanoTime());
      case NativeFrame.HELLO ->
          onHello(extra, Body.copy(buffer, frame + HEADER_LENGTH, bodyLength));
      case NativeFrame.GOODBYE -> {
        goodbyeHeard = true;
        runner.afterCall();
      }
      case NativeFrame.REJECT -> end(new IOException("the caller found fault with a frame"));
      default -> {
        if (!BufferFrames.includes(type, terms())) {
          throw unexpected(type);
        }
        borrower().receive(type, buffer, frame, bodyLength);
      }
    }
  }

  Borrower borrower() {
    if (borrower == null) {
      SharedMemory shared =
          Transports.of(resources.settings.scheme()).sharedMemory(resources.settings);
      borrower = new Borrower(this, link.remoteMemory(), shared, resources.bufferBudget);
    }
    return borrower;
  }

  private boolean isWelcomed() {
    return responders.length > 0;
  }

  private void onHello(long extra, ByteBuffer hello) {
    Terms asked = Terms.read(hello);
    Terms agreed = wanted.meet(asked);
    if (resources.settings.find(Option.SLOTS).isEmpty()) {
      agreed = agreed.withSlots(Math.min(agreed.slots(), MAX_RING_BYTES / agreed.slotSize()));
    }
    HandlerTable handlers;
    try {
      handlers = runner.openService();
    } catch (Refusal refusal) {
      reject(refusal.status, refusal.text, null);
      return;
    }
    helloOverdue.cancel();
    transit.observe(extra, loop.nanoTime());
    responders = new NativeResponder[agreed.slots() + agreed.maxStreams()];
    beginFlow(agreed, asked.livenessMillis());
    messagesOut.push(new Welcome(agreed, handlers.listing()).toBytes(), NativeFrame.WELCOME, 0, 0);
  }

  private void onHelloOverdue() {
    String waited = Values.format(resources.settings.nanos(Option.HANDSHAKE_TIMEOUT));
    reject(Status.UNAVAILABLE, "no HELLO in " + waited + " (handshake-timeout)", null);
  }

  private void onRequest(int kind, long extra, ByteBuffer buffer, int frame, int bodyLength) {
    long idAndCode = NativeFrame.idAndCode(buffer, frame);
    NativeResponder responder = take((int) idAndCode);
    request.functionId = (int) (idAndCode >>> Integer.SIZE);
    responder.functionId = request.functionId;
    int flags = NativeFrame.flagsOf(kind);
    request.hasNullArgument = isFlagged(flags, NativeFrame.FLAG_NULL_ARGUMENT, Feature.NAMES);
    boolean inTime =
        NativeFrame.index(responder.id) < terms().slots()
            ? readCall(extra, flags)
            : readStream(extra, flags, responder);
    boolean large = NativeFrame.isLarge(kind);
    long length = large ? takeAnnouncement(flags, buffer, frame, bodyLength) : bodyLength;
    int metadataLength = checkedMetadataLength(kind, length);
    long payloadLength = length - metadataLength;
    if (refuses(responder, payloadLength, inTime)) {
      return;
    }
    int body = frame + HEADER_LENGTH;
    if (large) {
      request.setPayload(buffer, body, 0);
      Pace pace = paceOf(flags, Pace.ofRequest(payloadLength));
      pending.announce(request, (int) length, metadataLength, pace, responder);
    } else {
      request.setPayload(buffer, body, (int) payloadLength);
      if (metadataLength > 0 || !request.metadata.isEmpty()) {
        request.metadata = Metadata.decode(buffer, body + (int) payloadLength, metadataLength);
      }
      pending.accept(request, metadataLength, responder, arrival.nanos());
    }
  }

  private static int checkedMetadataLength(int kind, long messageLength) {
    int length = NativeFrame.metadataLengthOf(kind);
    if (length > 0 && length > Math.min(messageLength, NativeFrame.MAX_METADATA_LENGTH)) {
      throw new WireException(
          "metadata of %d bytes exceeds its message of %d or the limit of %d"
              .formatted(length, messageLength, NativeFrame.MAX_METADATA_LENGTH));
    }
    return length;
  }

  /** Answers a request that must not start, and returns whether it has. */
  private boolean refuses(NativeResponder responder, long payloadLength, boolean inTime) {
    if (payloadLength > terms().maxMessage()) {
      String text = "the arguments take " + payloadLength + " bytes, and " + responder.limit();
      responder.answer(Status.ARGUMENTS_TOO_LARGE, text);
    } else if (draining && (!request.oneWay || goodbyeHeard)) {
      responder.answer(Status.UNAVAILABLE, "");
    } else if (!inTime) {
      responder.answer(Status.EXPIRED, "");
    } else {
      return false;
    }
    return true;
  }

  /** Fills in the request of a call in a slot. Returns false if it has expired on the way. */
  private boolean readCall(long extra, int flags) {
    long leftNanos = arrival.timeCall(extra, flags);
    request.stream = null;
    request.hasItems = false;
    request.oneWay = (flags & NativeFrame.FLAG_ONE_WAY) != 0;
    request.deadlineNanos = arrival.nanos() + leftNanos;
    return leftNanos > 0;
  }

  /** Fills in the request that opens a stream. Returns false if it has no time left. */
  private boolean readStream(long extra, int flags, NativeResponder responder) {
    long now = arrival.timeStream();
    request.stream = responder;
    request.hasItems = isFlagged(flags, NativeFrame.FLAG_ITEMS, Feature.STREAMED_ARGUMENTS);
    request.oneWay = false;
    if (!isFlagged(flags, NativeFrame.FLAG_DEADLINE, Feature.STREAM_DEADLINES)) {
      request.demand = NativeFrame.demand(extra);
      request.deadlineNanos = Timed.NO_DEADLINE;
      return true;
    }
    long leftNanos = RequestTime.leftNanos(extra, flags);
    request.demand = StreamOpening.demand(extra);
    request.deadlineNanos = now + leftNanos;
    return leftNanos > 0;
  }

  private boolean isFlagged(int flags, int flag, Feature feature) {
    return (flags & flag) != 0 && terms().has(feature);
  }

  private NativeResponder take(int id) {
    int index = NativeFrame.index(id);
    if (index >= responders.length) {
      throw new WireException(
          "a request uses index %d, beyond the agreed %d slots and %d streams"
              .formatted(index, terms().slots(), terms().maxStreams()));
    }
    NativeResponder responder = responders[index];
    if (responder == null) {
      responder = new NativeResponder(this, resources.largeResults);
      responders[index] = responder;
    }
    if (responder.state() != Responder.State.FREE
        || messagesOut.has(id)
        || outbox.unsentReplies() > responders.length) {
      throw new WireException("a request uses index " + index + " before it has read the reply");
    }
    responder.id = id;
    return responder;
  }

  private void onControl(int type, int id, long extra, ByteBuffer buffer, int frame) {
    ServedCall call = find(id);
    if (call != null && type == NativeFrame.CANCEL) {
      runner.abort(call, Status.CANCELLED, "");
    } else if (call != null) {
      long bytes = Integer.toUnsignedLong(NativeFrame.code(buffer, frame));
      call.credit(NativeFrame.demand(extra), bytes);
    }
  }

  private void onItemFrame(int kind, int id, ByteBuffer buffer, int frame, int bodyLength) {
    if (!NativeFrame.isLarge(kind)) {
      receiveItem(id, buffer, frame + HEADER_LENGTH, bodyLength);
      return;
    }
    int flags = NativeFrame.flagsOf(kind);
    long length = takeAnnouncement(flags, buffer, frame, bodyLength);
    ArgumentStream items = itemsOf(id);
    if (items != null) {
      items.onLargeItem(length, paceOf(flags, Pace.ofArgumentItem(length)));
    }
  }

  @Override
  protected void receiveItem(int id, ByteBuffer buffer, int body, int length) {
    ArgumentStream items = itemsOf(id);
    if (items != null) {
      items.onItem(buffer, body, length);
    }
  }

  /** Where an item goes. Null if its call has been answered. */
  private @Nullable ArgumentStream itemsOf(int id) {
    ServedCall call = find(id);
    ArgumentStream items = call == null ? null : call.argumentStream();
    if (!isWelcomed()
        || !terms().has(Feature.STREAMED_ARGUMENTS)
        || (call != null && items == null)) {
      throw unexpected(NativeFrame.ITEM);
    }
    return items;
  }

  private void onEndOfItems(int id, boolean failed) {
    if (!terms().has(Feature.STREAMED_ARGUMENTS)) {
      throw unexpected(NativeFrame.END);
    }
    // A source that fails at once should reach its handler, whether or not this turn is spent.
    pending.hurry(find(id));
    ServedCall call = find(id);
    if (call == null) {
      return;
    }
    ArgumentStream items = call.argumentStream();
    if (items == null) {
      if (!failed || call.hasStarted()) {
        throw unexpected(NativeFrame.END);
      }
      runner.abort(call, Status.CANCELLED, "");
    } else if (failed) {
      items.onSourceFailed();
    } else {
      items.onSourceCompleted();
    }
  }

  /** Returns the length that a large message announces. */
  private long takeAnnouncement(int flags, ByteBuffer buffer, int frame, int bodyLength) {
    long length = NativeFrame.announcedLength(buffer, frame, bodyLength);
    // The caller has counted prepaid bytes as spent, even if its call is refused or has ended.
    if (paceOf(flags, Pace.PUSHED) == Pace.PREPAID) {
      messagesIn.uploadWindow.onSpent(length);
    }
    return length;
  }

  /** The unanswered call with this id, or null if its reply left before this frame arrived. */
  private @Nullable ServedCall find(int id) {
    int index = NativeFrame.index(id);
    NativeResponder responder = index < responders.length ? responders[index] : null;
    return responder != null && responder.id == id ? responder.call() : null;
  }

  @Override
  protected Pace paceOfItem(long length) {
    return Pace.PUSHED;
  }

  @Override
  protected boolean onBeat() {
    transit.onBeat();
    return super.onBeat();
  }

  @Override
  protected void onRoomForCalls() {
    pending.startWhole();
    runner.afterCall();
  }

  @Override
  public void drain() {
    if (!isWelcomed()) {
      reject(Status.UNAVAILABLE, Status.describe(Status.UNAVAILABLE), null);
    } else if (!draining) {
      draining = true;
      outbox.signal(NativeFrame.GOODBYE, 0, 0, 0);
    }
  }

  @Override
  public void abort() {
    drain();
    runner.abortAll();
    end(null);
  }

  private void onIdle() {
    if (linkGone) {
      runner.close();
      admission.leave();
    } else if (goodbyeHeard && !account.hasUnsent()) {
      end(null);
    }
  }

  @Override
  protected void onFlowEnded(@Nullable Throwable cause) {
    helloOverdue.cancel();
    if (cause != null) {
      String line = "the connection from " + runner.caller + " ended: " + Log.describe(cause);
      if (cause instanceof EOFException) {
        Log.debug(line);
      } else {
        admission.log.info("a caller's connection ended: " + cause.getClass().getName(), line);
      }
    }
    runner.onCallerGone();
    if (borrower != null) {
      borrower.close();
    }
    pending.startWhole();
  }

  @Override
  protected void onGone() {
    linkGone = true;
    runner.afterCall();
  }
}
