package io.ringcall.server;

import static io.ringcall.internal.wire.NativeFrame.HEADER_LENGTH;

import io.ringcall.internal.Log;
import io.ringcall.internal.config.Option;
import io.ringcall.internal.config.Values;
import io.ringcall.internal.dialect.Assembly;
import io.ringcall.internal.dialect.NativeEnd;
import io.ringcall.internal.link.Link;
import io.ringcall.internal.loop.Alarm;
import io.ringcall.internal.wire.Body;
import io.ringcall.internal.wire.Metadata;
import io.ringcall.internal.wire.NativeFrame;
import io.ringcall.internal.wire.Refusal;
import io.ringcall.internal.wire.RequestTime;
import io.ringcall.internal.wire.Status;
import io.ringcall.internal.wire.Terms;
import io.ringcall.internal.wire.Welcome;
import io.ringcall.internal.wire.WireException;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.LinkedHashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Serves the native dialect. */
final class NativeSession extends NativeEnd implements Session {
  /** Unless the server's own options say more, a ring is cut down to this many bytes. */
  private static final int MAX_RING_BYTES = 16 << 20;

  /** A caller that keeps to its slots cannot make more frames than this wait for each. */
  private static final int MAX_UNSENT_FRAMES_PER_SLOT = 4;

  private static final long NEVER_NANOS = Values.MAX_DURATION.toNanos();

  private final Place place;
  private final Resources resources;
  private final CallRunner runner;
  private final Intake intake;
  private final Alarm helloOverdue;
  private final TransitClock transit = new TransitClock();
  private final Request request = new Request();
  private final Set<StreamCall<?, ?>> streamsWaitingForRoom = new LinkedHashSet<>();

  private Terms terms = wanted;

  /** The slots and then the streams, each made at first use. Empty before the handshake. */
  private @Nullable NativeSlot[] slots = {};

  private boolean draining;
  private boolean goodbyeHeard;
  private boolean linkGone;

  NativeSession(Place place, Link link) {
    super(place.loop(), link, place.resources.settings);
    this.place = place;
    this.resources = place.resources;
    this.runner = new CallRunner(place, new Caller(link.peer()), this::onIdle);
    this.intake = new Intake(runner, outbox);
    this.helloOverdue = loop.newAlarm(this::onHelloOverdue);
    helloOverdue.setAfter(resources.settings.nanos(Option.HANDSHAKE_TIMEOUT));
  }

  @Override
  protected void receive(int type, ByteBuffer buffer, int frame, int bodyLength) {
    if (isWelcomed() == (type == NativeFrame.HELLO)) {
      throw unexpected(type);
    }
    int id = NativeFrame.id(buffer, frame);
    long extra = NativeFrame.extra(buffer, frame);
    switch (type) {
      case NativeFrame.REQUEST -> onRequest(id, extra, buffer, frame, bodyLength);
      case NativeFrame.CANCEL, NativeFrame.CREDIT, NativeFrame.PIECE ->
          onFollowUp(type, id, extra, buffer, frame, bodyLength);
      case NativeFrame.PING -> transit.observe(extra, loop.nanoTime());
      case NativeFrame.HELLO ->
          onHello(extra, Body.copy(buffer, frame + HEADER_LENGTH, bodyLength));
      case NativeFrame.GOODBYE -> {
        goodbyeHeard = true;
        runner.afterCall();
      }
      case NativeFrame.REJECT -> end(new IOException("the caller found fault with a frame"));
      default -> throw unexpected(type);
    }
  }

  private boolean isWelcomed() {
    return slots.length > 0;
  }

  private void onHello(long extra, ByteBuffer hello) {
    Terms asked = Terms.read(hello);
    terms = wanted.meet(asked);
    if (resources.settings.find(Option.SLOTS).isEmpty()) {
      terms = terms.withSlots(Math.min(terms.slots(), MAX_RING_BYTES / terms.slotSize()));
    }
    Service service;
    try {
      service = runner.openService();
    } catch (Refusal refusal) {
      reject(refusal.status, refusal.text, null);
      return;
    }
    helloOverdue.cancel();
    transit.observe(extra, loop.nanoTime());
    slots = new NativeSlot[terms.slots() + terms.maxStreams()];
    begin(terms, asked.livenessMillis());
    outbox.sendBytes(
        NativeFrame.WELCOME, 0, 0, 0, new Welcome(terms, service.handlers().listing()).toBytes());
  }

  private void onHelloOverdue() {
    String waited = Values.format(resources.settings.nanos(Option.HANDSHAKE_TIMEOUT));
    reject(Status.UNAVAILABLE, "no HELLO in " + waited + " (handshake-timeout)", null);
  }

  private void onRequest(int id, long extra, ByteBuffer buffer, int frame, int bodyLength) {
    NativeSlot slot = take(id);
    int flags = NativeFrame.flags(buffer, frame);
    int metadataLength = NativeFrame.metadataLength(buffer, frame);
    int body = frame + HEADER_LENGTH;
    boolean large = (flags & NativeFrame.FLAG_LARGE) != 0;
    long length = large ? Assembly.announcedLength(buffer, body, bodyLength) : bodyLength;
    if (metadataLength > Math.min(length, NativeFrame.MAX_METADATA_LENGTH)) {
      throw new WireException(
          "metadata of %d bytes exceeds its message of %d or the limit of %d"
              .formatted(metadataLength, length, NativeFrame.MAX_METADATA_LENGTH));
    }
    long payloadLength = length - metadataLength;
    request.functionId = NativeFrame.code(buffer, frame);
    request.oneWay = (flags & NativeFrame.FLAG_ONE_WAY) != 0;
    request.stream = NativeFrame.index(id) >= terms.slots();
    boolean inTime = readTime(extra, flags);
    if (payloadLength > terms.maxMessage()) {
      String text = "the arguments take " + payloadLength + " bytes, and " + slot.limit();
      slot.fail(Status.ARGUMENTS_TOO_LARGE, text);
    } else if (draining && (!request.oneWay || goodbyeHeard)) {
      slot.fail(Status.UNAVAILABLE, "");
    } else if (!inTime) {
      slot.fail(Status.EXPIRED, "");
    } else if (large) {
      request.setPayload(buffer, body, 0);
      intake.announce(request, (int) length, metadataLength, slot);
    } else {
      request.setPayload(buffer, body, (int) payloadLength);
      if (metadataLength > 0 || !request.metadata.isEmpty()) {
        request.metadata = Metadata.decode(buffer, body + (int) payloadLength, metadataLength);
      }
      intake.accept(request, metadataLength, slot);
    }
  }

  /** Sets the request's deadline or demand. Returns false if it has expired on the way. */
  private boolean readTime(long extra, int flags) {
    long now = loop.nanoTime();
    long leftNanos = NEVER_NANOS;
    if (request.stream) {
      request.oneWay = false;
      request.demand = demandOf(extra);
    } else {
      leftNanos = RequestTime.leftNanos(extra, flags) - transit.observe(extra, now);
    }
    request.deadlineNanos = now + leftNanos;
    return leftNanos > 0;
  }

  private static long demandOf(long unsigned) {
    return unsigned < 0 ? Long.MAX_VALUE : unsigned;
  }

  private NativeSlot take(int id) {
    int index = NativeFrame.index(id);
    if (index >= slots.length) {
      throw new WireException(
          "a request uses index %d, beyond the agreed %d slots and %d streams"
              .formatted(index, terms.slots(), terms.maxStreams()));
    }
    NativeSlot slot = slots[index];
    if (slot == null) {
      slot = new NativeSlot(outbox, terms, resources, streamsWaitingForRoom);
      slots[index] = slot;
    }
    if (slot.call != null || outbox.unsentFrames() > MAX_UNSENT_FRAMES_PER_SLOT * slots.length) {
      throw new WireException("a request uses index " + index + " before it has read the reply");
    }
    slot.id = id;
    return slot;
  }

  /** One that finds no call has crossed the reply, and is dropped. */
  private void onFollowUp(
      int type, int id, long extra, ByteBuffer buffer, int frame, int bodyLength) {
    int code = NativeFrame.code(buffer, frame);
    NativeSlot slot = NativeFrame.index(id) < slots.length ? slots[NativeFrame.index(id)] : null;
    ServedCall call = slot != null && slot.id == id ? slot.call : null;
    if (type == NativeFrame.PIECE) {
      intake.onPiece(call, code, buffer, frame + HEADER_LENGTH, bodyLength);
    } else if (call != null && type == NativeFrame.CANCEL) {
      runner.abort(call, Status.CANCELLED, "");
    } else if (call != null) {
      call.credit(demandOf(extra), Integer.toUnsignedLong(code));
    }
  }

  @Override
  protected boolean onBeat() {
    transit.onBeat();
    return intake.onBeat();
  }

  @Override
  public void onUnsentBytes(long change) {
    resources.backlogBytes.addAndGet(change);
  }

  @Override
  public void onRoom() {
    intake.startWhole();
    streamsWaitingForRoom.forEach(StreamCall::wake);
    streamsWaitingForRoom.clear();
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
      place.leave();
    } else if (goodbyeHeard && outbox.unsentBytes() == 0) {
      end(null);
    }
  }

  @Override
  protected void onEnded(@Nullable Throwable cause) {
    helloOverdue.cancel();
    if (cause != null) {
      String line = "the connection from " + runner.caller + " ended: " + Log.describe(cause);
      if (cause instanceof EOFException) {
        Log.debug(line);
      } else {
        Log.info(line);
      }
    }
    runner.onCallerGone();
    intake.startWhole();
  }

  @Override
  protected void onGone() {
    linkGone = true;
    runner.afterCall();
  }
}
