package io.ringcall.server;

import static io.ringcall.internal.wire.PlainFrame.HEADER_LENGTH;

import io.ringcall.Dialect;
import io.ringcall.internal.Log;
import io.ringcall.internal.config.Option;
import io.ringcall.internal.dialect.FrameWriter;
import io.ringcall.internal.link.Link;
import io.ringcall.internal.payload.SlotWriter;
import io.ringcall.internal.wire.Body;
import io.ringcall.internal.wire.PlainFrame;
import io.ringcall.internal.wire.Refusal;
import io.ringcall.internal.wire.Status;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.BitSet;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/**
 * Serves the plain dialect: every request gets one reply, in request order, whenever its handler
 * finishes. CUDA-Q's caller matches by position, and is ruined by anything else.
 */
final class PlainSession implements Session {
  /** Refusals that may queue for a caller that cannot be slowed down, before it is ignored. */
  private static final int MAX_EXCESS = 4096;

  private final Place place;
  private final Link link;
  private final FrameWriter frames;
  private final CallRunner runner;
  private final int slots;
  private final long timeoutNanos;
  private final Request request = new Request();
  private final Deque<Turn> turns = new ArrayDeque<>();
  private final Deque<Turn> spareTurns = new ArrayDeque<>();
  private final BitSet statusesLogged = new BitSet();

  private boolean paused;
  private boolean draining;
  private boolean closed;
  private boolean linkGone;

  PlainSession(Place place, Link link) {
    this.place = place;
    this.link = link;
    this.frames = new FrameWriter(place.loop(), link, link.maxFrameLength(), () -> {});
    this.runner = new CallRunner(place, new Caller(link.peer()), this::leaveIfDone);
    this.slots = place.resources.settings.slots(Dialect.PLAIN);
    this.timeoutNanos = place.resources.settings.nanos(Option.TIMEOUT);
    try {
      runner.openService();
    } catch (Refusal refusal) {
      close();
    }
  }

  @Override
  public void onFrame(ByteBuffer buffer, int offset, int length) {
    if (closed || length < HEADER_LENGTH) {
      return;
    }
    Turn turn = enqueue(PlainFrame.id(buffer, offset), PlainFrame.timestamp(buffer, offset));
    if (turn != null) {
      serve(turn, buffer, offset, length - HEADER_LENGTH);
      setPaused(turns.size() >= slots);
    }
  }

  private void serve(Turn turn, ByteBuffer buffer, int offset, int received) {
    long now = runner.loop.nanoTime();
    place.onHeard(now);
    int magic = PlainFrame.magic(buffer, offset);
    long length = PlainFrame.payloadLength(buffer, offset);
    if (magic != PlainFrame.REQUEST_MAGIC) {
      turn.fail(
          Status.PROTOCOL,
          "the frame begins with the magic 0x%08x, not 0x%08x"
              .formatted(magic, PlainFrame.REQUEST_MAGIC));
    } else if (length > frames.slotCapacity()) {
      turn.fail(
          Status.ARGUMENTS_TOO_LARGE,
          "the arguments take " + length + " bytes, and " + turn.limit());
    } else if (length > received) {
      turn.fail(Status.BAD_ARGUMENTS, frames.describeShortfall(length, received));
    } else if (draining) {
      turn.fail(Status.UNAVAILABLE, "");
    } else if (turns.size() > slots) {
      turn.fail(Status.OVERLOADED, slots + " requests are already unanswered (slots)");
    } else {
      request.functionId = PlainFrame.code(buffer, offset);
      request.deadlineNanos = now + timeoutNanos;
      request.setPayload(buffer, offset + HEADER_LENGTH, (int) length);
      runner.start(request, turn);
    }
  }

  @Override
  public void onFramesLost(int count) {
    for (int i = 0; i < count && !closed; i++) {
      Turn filler = enqueue(PlainFrame.FILLER_ID, 0);
      if (filler != null) {
        filler.fail(
            Status.LOST, "a request never arrived, so a filler takes the place of its reply");
      }
    }
  }

  private @Nullable Turn enqueue(int id, long timestamp) {
    if (turns.size() >= slots + MAX_EXCESS) {
      runner.resources.overruns.incrementAndGet();
      return null;
    }
    Turn turn = spareTurns.isEmpty() ? new Turn() : spareTurns.pop();
    turn.id = id;
    turn.timestamp = timestamp;
    turns.add(turn);
    return turn;
  }

  private void sendReadyReplies() {
    for (Turn turn; (turn = turns.peek()) != null && turn.reply != null; ) {
      if (!frames.copy(turn.reply)) {
        break;
      }
      recycleOldest();
    }
    setPaused(turns.size() >= slots);
    if (draining && turns.isEmpty()) {
      close();
    }
  }

  private void recycleOldest() {
    Turn turn = turns.remove();
    turn.reply = null;
    if (spareTurns.size() < slots) {
      spareTurns.push(turn);
    }
  }

  private void setPaused(boolean full) {
    if (paused != full && !closed) {
      paused = full;
      link.setReading(!full);
    }
  }

  @Override
  public void onWritable() {
    frames.onWritable();
    sendReadyReplies();
  }

  @Override
  public void onEndOfInput() {
    drain();
  }

  @Override
  public void drain() {
    draining = true;
    sendReadyReplies();
  }

  @Override
  public void abort() {
    runner.abortAll();
    close();
  }

  private void close() {
    if (!closed) {
      closed = true;
      frames.close();
    }
  }

  @Override
  public void onClosed(@Nullable Throwable cause) {
    close();
    runner.onCallerGone();
    linkGone = true;
    leaveIfDone();
  }

  private void leaveIfDone() {
    if (linkGone && runner.isIdle()) {
      runner.close();
      place.leave();
    }
  }

  /** A request's place in the order of replies. */
  private final class Turn extends Ticket {
    int id;
    long timestamp;

    /** The whole frame, if it is ready and must wait for those before it, or for room. */
    @Nullable ByteBuffer reply;

    private boolean inSlot;

    @Override
    int maxResultLength() {
      return frames.slotCapacity();
    }

    @Override
    String limit() {
      return frames.describeSlot();
    }

    @Override
    boolean isEncoding() {
      return frames.isEncoding();
    }

    @Override
    SlotWriter open() {
      inSlot = turns.peek() == this && frames.claimSlot();
      return inSlot ? frames.openInSlot(maxResultLength()) : frames.openOnHeap(maxResultLength());
    }

    @Override
    void commit(SlotWriter payload) {
      if (inSlot) {
        sendInSlot(Status.OK, (int) payload.length());
      } else {
        hold(Status.OK, FrameWriter.frameOf(payload));
      }
    }

    @Override
    void fail(int status, String text) {
      // The dialect carries no text, so the log is the only place for it.
      if (status < 0 && !text.isEmpty() && !statusesLogged.get(-status)) {
        statusesLogged.set(-status);
        Log.warn(
            "answering %s with status %d (logged once for each caller): %s"
                .formatted(runner.caller, status, text));
      }
      if (turns.peek() == this && frames.claim(HEADER_LENGTH)) {
        sendInSlot(status, 0);
      } else {
        hold(status, Body.allocate(HEADER_LENGTH));
      }
    }

    private void sendInSlot(int status, int length) {
      putHeader(frames.buffer(), frames.offset(), status, length);
      frames.commit(HEADER_LENGTH + length);
      recycleOldest();
      sendReadyReplies();
    }

    private void hold(int status, ByteBuffer frame) {
      putHeader(frame, 0, status, frame.capacity() - HEADER_LENGTH);
      reply = frame;
    }

    private void putHeader(ByteBuffer buffer, int at, int status, int length) {
      PlainFrame.putHeader(buffer, at, PlainFrame.RESPONSE_MAGIC, status, length, id, timestamp);
    }
  }
}
