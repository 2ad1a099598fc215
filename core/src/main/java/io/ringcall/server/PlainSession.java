package io.ringcall.server;

import static io.ringcall.internal.wire.PlainFrame.HEADER_LENGTH;

import io.ringcall.Dialect;
import io.ringcall.internal.Heap;
import io.ringcall.internal.config.Option;
import io.ringcall.internal.dialect.FrameWriter;
import io.ringcall.internal.flow.MemoryAccount;
import io.ringcall.internal.link.Link;
import io.ringcall.internal.loop.Tenant;
import io.ringcall.internal.payload.SlotWriter;
import io.ringcall.internal.wire.Body;
import io.ringcall.internal.wire.PlainFrame;
import io.ringcall.internal.wire.Refusal;
import io.ringcall.internal.wire.Status;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/**
 * Serves the plain dialect: every request gets one reply, in request order, whenever its handler
 * finishes. CUDA-Q's caller matches by position, and is ruined by anything else.
 */
final class PlainSession implements Session, Tenant {
  /** Refusals that may queue for a caller that cannot be slowed down, before it is ignored. */
  private static final int MAX_EXCESS = 4096;

  private final AdmittedCaller admission;
  private final Link link;
  private final FrameWriter frames;
  private final CallRunner runner;
  private final MemoryAccount account;
  private final int slots;
  private final long timeoutNanos;
  private final Request request = new Request();
  private final Deque<PlainResponder> unanswered = new ArrayDeque<>();
  private final Deque<PlainResponder> spare = new ArrayDeque<>();
  private final PlainBacklog backlog;

  private boolean paused;
  private boolean draining;
  private boolean closed;
  private boolean linkGone;

  PlainSession(AdmittedCaller admission, Link link) {
    this.admission = admission;
    this.link = link;
    this.frames = new FrameWriter(admission.loop(), link, link.maxFrameLength(), () -> {});
    this.runner = new CallRunner(admission, new Caller(link.peer()), this::leaveIfDone);
    this.account = new MemoryAccount(admission.resources.budget);
    this.slots = admission.resources.settings.slots(Dialect.PLAIN);
    this.timeoutNanos = admission.resources.settings.nanos(Option.TIMEOUT);
    this.backlog = new PlainBacklog(runner, this::start);
    runner.loop.recovery().add(this);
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
    PlainResponder responder =
        enqueue(PlainFrame.id(buffer, offset), PlainFrame.timestamp(buffer, offset));
    if (responder != null) {
      try {
        serve(responder, buffer, offset, length - HEADER_LENGTH);
      } catch (OutOfMemoryError full) {
        Heap.awaitRoomAfter(full);
        onMemoryRanOut(full);
      }
      pauseIfFull();
    }
  }

  private void serve(PlainResponder responder, ByteBuffer buffer, int offset, int received) {
    long now = runner.loop.nanoTime();
    admission.onHeard(now);
    int magic = PlainFrame.magic(buffer, offset);
    long length = PlainFrame.payloadLength(buffer, offset);
    if (magic != PlainFrame.REQUEST_MAGIC) {
      responder.answer(
          Status.PROTOCOL,
          "the frame begins with the magic 0x%08x, not 0x%08x"
              .formatted(magic, PlainFrame.REQUEST_MAGIC));
    } else if (length > frames.slotCapacity()) {
      responder.answer(
          Status.ARGUMENTS_TOO_LARGE,
          "the arguments take " + length + " bytes, and " + responder.limit());
    } else if (length > received) {
      responder.answer(Status.BAD_ARGUMENTS, frames.describeShortfall(length, received));
    } else if (draining) {
      responder.answer(Status.UNAVAILABLE, "");
    } else if (unanswered.size() > slots) {
      responder.answer(Status.OVERLOADED, slots + " requests are already unanswered (slots)");
    } else {
      request.functionId = PlainFrame.code(buffer, offset);
      request.deadlineNanos = now + timeoutNanos;
      request.setPayload(buffer, offset + HEADER_LENGTH, (int) length);
      backlog.accept(request, responder, now);
    }
  }

  private void start(Request next, Responder responder) {
    if (isShortOfMemory()) {
      responder.answer(Status.OVERLOADED, account.describeLimit());
    } else {
      runner.start(next, responder);
    }
  }

  @Override
  public void onFramesLost(int count) {
    for (int i = 0; i < count && !closed; i++) {
      PlainResponder filler = enqueue(PlainFrame.FILLER_ID, 0);
      if (filler != null) {
        filler.answer(
            Status.LOST, "a request never arrived, so a filler takes the place of its reply");
      }
    }
  }

  private @Nullable PlainResponder enqueue(int id, long timestamp) {
    if (unanswered.size() >= slots + MAX_EXCESS) {
      runner.resources.overruns.incrementAndGet();
      return null;
    }
    PlainResponder responder = spare.isEmpty() ? new PlainResponder() : spare.pop();
    responder.id = id;
    responder.timestamp = timestamp;
    unanswered.add(responder);
    return responder;
  }

  private void sendReadyReplies() {
    for (PlainResponder responder;
        (responder = unanswered.peek()) != null && responder.reply != null; ) {
      if (!frames.copy(responder.reply)) {
        break;
      }
      recycleOldest();
    }
    pauseIfFull();
    if (draining && unanswered.isEmpty()) {
      close();
    }
  }

  private void recycleOldest() {
    PlainResponder responder = unanswered.remove();
    responder.dropReply();
    if (spare.size() < slots) {
      spare.push(responder);
    }
  }

  /** Whether replies that wait for an earlier one leave no memory for another. */
  private boolean isShortOfMemory() {
    return account.holdsAny() && !account.hasRoomToHold(frames.slotCapacity());
  }

  private void pauseIfFull() {
    boolean full = unanswered.size() >= slots || isShortOfMemory();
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
      unanswered.forEach(PlainResponder::dropReply);
    }
  }

  // A request that went unanswered would hold up every reply behind it.
  @Override
  public void onMemoryRanOut(Throwable cause) {
    close();
  }

  @Override
  public void onLoopLost(Throwable cause) {
    onClosed(cause);
  }

  @Override
  public void onClosed(@Nullable Throwable cause) {
    runner.loop.recovery().remove(this);
    close();
    runner.onCallerGone();
    linkGone = true;
    leaveIfDone();
  }

  private void leaveIfDone() {
    if (linkGone && runner.isIdle()) {
      runner.close();
      admission.leave();
    }
  }

  /** Answers one request, when those before it have been answered. */
  private final class PlainResponder extends Responder {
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
      inSlot = unanswered.peek() == this && frames.claimSlot();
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
    void answer(int status, String text) {
      // The dialect carries no text, so the log is the only place for it.
      if (status < 0 && !text.isEmpty()) {
        admission.log.warn(
            "answering a plain caller with status " + status,
            "answering " + runner.caller + " with status " + status + ": " + text);
      }
      if (unanswered.peek() == this && frames.claim(HEADER_LENGTH)) {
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
      if (!closed) {
        reply = frame;
        account.addHeld(frame.capacity());
      }
    }

    void dropReply() {
      if (reply != null) {
        account.addHeld(-reply.capacity());
        reply = null;
      }
    }

    private void putHeader(ByteBuffer buffer, int at, int status, int length) {
      PlainFrame.putHeader(buffer, at, PlainFrame.RESPONSE_MAGIC, status, length, id, timestamp);
    }
  }
}
