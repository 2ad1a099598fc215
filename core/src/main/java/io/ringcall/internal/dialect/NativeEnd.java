package io.ringcall.internal.dialect;

import io.ringcall.DeviceCallException;
import io.ringcall.DeviceCallException.Reason;
import io.ringcall.Dialect;
import io.ringcall.internal.Heap;
import io.ringcall.internal.Log;
import io.ringcall.internal.config.Option;
import io.ringcall.internal.config.Settings;
import io.ringcall.internal.config.Values;
import io.ringcall.internal.link.Link;
import io.ringcall.internal.link.LinkHandler;
import io.ringcall.internal.loop.Alarm;
import io.ringcall.internal.loop.EventLoop;
import io.ringcall.internal.loop.Tenant;
import io.ringcall.internal.wire.Body;
import io.ringcall.internal.wire.Feature;
import io.ringcall.internal.wire.NativeFrame;
import io.ringcall.internal.wire.Pack;
import io.ringcall.internal.wire.RequestTime;
import io.ringcall.internal.wire.Status;
import io.ringcall.internal.wire.Terms;
import io.ringcall.internal.wire.WireException;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * What both ends of a native connection do alike: check each frame's envelope, keep the heartbeat,
 * and end exactly once. Owned by the loop.
 */
public abstract class NativeEnd implements LinkHandler, Outbox.Owner, Tenant {
  private static final int BEATS_PER_LIVENESS = 8;

  public final EventLoop loop;
  protected final Link link;
  public final Outbox outbox;

  /** The context class loader of the device's or server's codecs, handlers and subscribers. */
  public final @Nullable ClassLoader classLoader;

  /** This end's own terms, before the handshake lowers them. */
  protected final Terms wanted;

  private final Alarm heartbeat;
  private final HeldFrames held;
  private final LinkProgress progress = new LinkProgress();
  private final long livenessNanos;
  private Terms terms;
  private long beatNanos;
  private int maxFrameLength = Integer.MAX_VALUE;
  private int framesRead;
  private boolean ended;
  private boolean gone;

  // Beats are counted rather than timed, so that a pause of this JVM does not blame the peer.
  private long beatsAllowed;
  private long silentBeats;
  private long stuckBeats;
  private long framesSentAtLastBeat;

  @SuppressWarnings("this-escape") // No callback runs before the link is handed over.
  protected NativeEnd(EventLoop loop, Link link, Settings settings, HeldFrames.Ledger ledger) {
    this.loop = loop;
    this.link = link;
    this.outbox = new Outbox(loop, link, this);
    this.heartbeat = loop.newAlarm(this::beat);
    this.livenessNanos = settings.nanos(Option.LIVENESS);
    this.wanted =
        Terms.of(
            settings.slots(Dialect.NATIVE),
            Math.min(settings.slotSize(Dialect.NATIVE), link.maxFrameLength()),
            settings.get(Option.MAX_STREAMS),
            settings.get(Option.MAX_MESSAGE),
            settings.get(Option.LIVENESS).toMillis());
    this.terms = wanted;
    this.classLoader = settings.classLoader();
    this.held = new HeldFrames(loop, ledger, this::deliver);
    loop.recovery().add(this);
  }

  /** What the handshake agreed, and before it {@link #wanted}. */
  public final Terms terms() {
    return terms;
  }

  /**
   * Takes a frame whose length has been checked. A {@link WireException} ends the connection.
   *
   * @param kind its type, flags and length of metadata, as {@link NativeFrame#kind} packs them
   */
  protected abstract void receive(int kind, ByteBuffer buffer, int frame, int bodyLength);

  /** Takes one of the items of a PACK frame, as {@link #receive} would take it in an ITEM. */
  protected abstract void receiveItem(int id, ByteBuffer buffer, int body, int length);

  /**
   * No more frames will be received. Called once.
   *
   * @param cause null if this end chose to close
   */
  protected abstract void onEnded(@Nullable Throwable cause);

  /** The link has freed everything. Called once, after {@link #onEnded}. */
  protected abstract void onGone();

  /** Called at each heartbeat. Returns whether the peer owes progress and has made none. */
  protected abstract boolean onBeat();

  @Override
  public final void onFrame(ByteBuffer buffer, int offset, int length) {
    if (ended) {
      return;
    }
    silentBeats = 0;
    framesRead++;
    try {
      int kind = checkEnvelope(buffer, offset, length);
      int type = NativeFrame.typeOf(kind);
      if (type != NativeFrame.REQUEST && type != NativeFrame.REPLY) {
        noteProgress(type, buffer, offset);
        if (type == NativeFrame.PACK && terms.has(Feature.PACKED_ITEMS)) {
          unpack(buffer, offset, length);
          return;
        }
      }
      if (mayDeliver()) {
        loop.workFor(classLoader);
        receive(kind, buffer, offset, length - NativeFrame.HEADER_LENGTH);
      } else {
        holdOrDeliver(kind, buffer, offset, length);
      }
    } catch (Throwable e) {
      onFailure(e);
    }
  }

  private boolean mayDeliver() {
    return held.isEmpty() && !loop.turn().isSpent();
  }

  // Items for which the turn has no time left wait as frames of their own.
  private void unpack(ByteBuffer buffer, int frame, int length) {
    int id = NativeFrame.id(buffer, frame);
    int end = frame + length;
    loop.workFor(classLoader);
    for (int at = frame + NativeFrame.HEADER_LENGTH; at < end && !ended; ) {
      int itemLength = Pack.itemLength(buffer, at, end);
      at += Pack.PREFIX_LENGTH;
      if (mayDeliver()) {
        receiveItem(id, buffer, at, itemLength);
      } else {
        ByteBuffer item = Pack.frameOf(id, buffer, at, itemLength);
        holdOrDeliver(NativeFrame.ITEM, item, 0, item.capacity());
      }
      at += itemLength;
    }
  }

  private void noteProgress(int type, ByteBuffer buffer, int frame) {
    if (type == NativeFrame.ITEM || type == NativeFrame.PACK) {
      progress.onItem();
    } else if (type == NativeFrame.PIECE) {
      progress.onPiece();
    } else if (type == NativeFrame.PING && terms.has(Feature.READ_COUNTS)) {
      progress.onPeerRead(NativeFrame.code(buffer, frame), outbox.framesSent());
    }
  }

  // Requests have a queue of their own. Few large messages can end in one poll, so they go on.
  private void holdOrDeliver(int kind, ByteBuffer buffer, int frame, int length) {
    int type = NativeFrame.typeOf(kind);
    int id = NativeFrame.id(buffer, frame);
    boolean runsUsersCode =
        (type == NativeFrame.ITEM || type == NativeFrame.REPLY) && !NativeFrame.isLarge(kind);
    boolean ofACall = type != NativeFrame.PING && type != NativeFrame.GOODBYE;
    held.setPaused(MetadataFrames.goesOn(buffer, frame));
    if ((ofACall && held.has(id)) || (runsUsersCode && loop.turn().isSpent())) {
      held.add(id, buffer, frame, length);
    } else {
      deliver(buffer, frame, length);
    }
  }

  private boolean deliver(ByteBuffer buffer, int frame, int length) {
    silentBeats = 0;
    try {
      loop.workFor(classLoader);
      int kind = checkEnvelope(buffer, frame, length);
      receive(kind, buffer, frame, length - NativeFrame.HEADER_LENGTH);
    } catch (Throwable e) {
      onFailure(e);
    }
    return MetadataFrames.goesOn(buffer, frame);
  }

  private void onFailure(Throwable error) {
    Heap.awaitRoomAfter(error);
    if (error instanceof WireException) {
      String problem = Log.describe(error);
      reject(Status.PROTOCOL, problem, DeviceCallException.of(Reason.PROTOCOL, false, problem));
      return;
    }
    if (loop.log().isFirst("closing a connection after a failure", error)) {
      Log.error("closing the connection with " + link.peer().address() + " after a failure", error);
    }
    end(error);
  }

  /** Whether the link is slow but alive, so that an overdue answer may still be on its way. */
  public final boolean isCatchingUp() {
    return !held.isEmpty() || progress.isCatchingUp(beatsAllowed);
  }

  @Override
  public final void onWritable() {
    if (!ended) {
      outbox.onWritable();
    }
  }

  @Override
  public final void onEndOfInput() {
    held.afterLast(() -> end(new EOFException("the peer closed the connection")));
  }

  @Override
  public final void onClosed(@Nullable Throwable cause) {
    held.afterLast(() -> finish(cause));
  }

  @Override
  public final void onMemoryRanOut(Throwable cause) {
    end(cause);
  }

  @Override
  public final void onLoopLost(Throwable cause) {
    finish(cause);
  }

  private void finish(@Nullable Throwable cause) {
    if (!gone) {
      gone = true;
      loop.recovery().remove(this);
      try {
        end(cause);
      } finally {
        onGone();
      }
    }
  }

  /** Applies the agreed terms and starts the heartbeat. */
  protected final void begin(Terms agreed, int peerLivenessMillis) {
    terms = agreed;
    maxFrameLength = agreed.slotSize();
    outbox.follow(agreed);
    long peerLivenessNanos = TimeUnit.MILLISECONDS.toNanos(peerLivenessMillis);
    beatNanos = Math.min(livenessNanos, peerLivenessNanos) / BEATS_PER_LIVENESS;
    beatsAllowed = livenessNanos / beatNanos;
    heartbeat.setAfter(beatNanos);
  }

  protected final boolean hasEnded() {
    return ended;
  }

  /** Tells the peer why, in one frame, and ends. */
  protected final void reject(int status, String text, @Nullable Throwable cause) {
    ByteBuffer body = ByteBuffer.wrap(Body.utf8(text, outbox.slotCapacity()));
    outbox.send(body, NativeFrame.REJECT, 0, status, 0);
    end(cause);
  }

  protected final void end(@Nullable Throwable cause) {
    if (!ended) {
      ended = true;
      heartbeat.cancel();
      held.clear();
      loop.workFor(classLoader);
      try {
        outbox.close();
      } finally {
        onEnded(cause);
      }
    }
  }

  protected static WireException unexpected(int type) {
    return new WireException("a frame of type " + type + " is not expected here");
  }

  /** Returns the frame's kind. */
  private int checkEnvelope(ByteBuffer buffer, int offset, int length) {
    int kind = NativeFrame.checkedKind(buffer, offset, length);
    if (length > maxFrameLength) {
      throw new WireException(
          "a frame of %d bytes exceeds the agreed slot-size of %d"
              .formatted(length, maxFrameLength));
    }
    return kind;
  }

  private void beat() {
    boolean unread =
        outbox.isFull()
            && outbox.framesSent() == framesSentAtLastBeat
            && !progress.movedSinceLastBeat();
    progress.onBeat(outbox.framesSent());
    boolean owesProgress = onBeat();
    stuckBeats = unread || owesProgress ? stuckBeats + 1 : 0;
    if (++silentBeats >= beatsAllowed) {
      giveUp("has been silent");
    } else if (stuckBeats >= beatsAllowed) {
      giveUp(unread ? "has read nothing" : "has sent no more of a large message");
    } else {
      if (!outbox.isFull()) {
        int read = terms.has(Feature.READ_COUNTS) ? framesRead : 0;
        outbox.signal(NativeFrame.PING, 0, read, RequestTime.stamp(loop.nanoTime()));
      }
      framesSentAtLastBeat = outbox.framesSent();
      heartbeat.setAfter(beatNanos);
    }
  }

  private void giveUp(String what) {
    end(
        new IOException(
            "the peer " + what + " for " + Values.format(livenessNanos) + " (liveness)"));
  }
}
