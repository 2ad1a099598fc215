package io.ringcall.internal.dialect;

import static io.ringcall.internal.wire.NativeFrame.HEADER_LENGTH;

import io.ringcall.internal.link.Link;
import io.ringcall.internal.loop.EventLoop;
import io.ringcall.internal.payload.SlotWriter;
import io.ringcall.internal.wire.Body;
import io.ringcall.internal.wire.Feature;
import io.ringcall.internal.wire.NativeFrame;
import io.ringcall.internal.wire.Terms;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * Sends native frames, and never refuses one. A frame is written straight into the link where there
 * is room, and otherwise waits on the heap, in order. Only the pieces of large messages do not wait
 * here: their owner offers them when there is room, so that small frames flow between them. Owned
 * by the loop.
 */
public final class Outbox {
  /** Hears what becomes of frames that could not leave at once. */
  public interface Owner {
    /** The heap held by unsent frames grew, or shrank if negative. */
    void onUnsentBytes(long change);

    /** Now is the time for {@link #trySendPiece}. No codec is running. */
    void sendPieces();

    /** The link has room again. No codec is running. */
    void onRoom();
  }

  private static final int HEAP_BYTES_AROUND_A_FRAME = 80;

  private final FrameWriter frames;
  private final Owner owner;
  private final Queue<ByteBuffer> backlog = new ArrayDeque<>(0);
  private int unsentReplies;
  private boolean inSlot;
  private boolean piecesGoFirst;
  private boolean closed;

  Outbox(EventLoop loop, Link link, Owner owner) {
    this.frames = new FrameWriter(loop, link, link.maxFrameLength(), owner::sendPieces);
    this.owner = owner;
  }

  public boolean isFull() {
    return frames.isFull();
  }

  public boolean isClosed() {
    return closed;
  }

  public boolean isEncoding() {
    return frames.isEncoding();
  }

  /** The REPLY frames that wait for room. */
  public int unsentReplies() {
    return unsentReplies;
  }

  /** The longest body of one frame. */
  public int slotCapacity() {
    return frames.slotCapacity();
  }

  /** Opens a payload in the link, or returns null if that is full. Whoever opens closes. */
  public @Nullable SlotWriter tryOpen(int maxLength) {
    inSlot = frames.claimSlot();
    return inSlot ? frames.openInSlot(maxLength) : null;
  }

  /** Opens a payload, on the heap if the link is full. Whoever opens closes. */
  public SlotWriter open(int maxLength) {
    SlotWriter payload = tryOpen(maxLength);
    return payload != null ? payload : frames.openOnHeap(maxLength);
  }

  /** Whether sending the open payload would hold no heap. */
  public boolean leavesAtOnce(SlotWriter payload) {
    return inSlot && payload.isInPlace();
  }

  /** Sends the open payload, which fits {@link #slotCapacity}, as one frame. */
  public void send(SlotWriter payload, int kind, int id, int code, long extra) {
    if (leavesAtOnce(payload)) {
      int frameLength = HEADER_LENGTH + (int) payload.length();
      NativeFrame.putHeader(frames.buffer(), frames.offset(), frameLength, kind, id, code, extra);
      frames.commit(frameLength);
    } else {
      sendFromHeap(FrameWriter.frameOf(payload), kind, id, code, extra);
    }
  }

  /** Sends one frame, with a body that fits {@link #slotCapacity}. */
  public void send(ByteBuffer body, int kind, int id, int code, long extra) {
    ByteBuffer frame = Body.allocate(HEADER_LENGTH + body.remaining());
    frame.put(HEADER_LENGTH, body, body.position(), body.remaining());
    sendFromHeap(frame, kind, id, code, extra);
  }

  /** Sends a frame that has no body. */
  public void signal(int type, int id, int code, long extra) {
    if (frames.claim(HEADER_LENGTH)) {
      NativeFrame.putHeader(frames.buffer(), frames.offset(), HEADER_LENGTH, type, id, code, extra);
      frames.commit(HEADER_LENGTH);
    } else {
      sendFromHeap(Body.allocate(HEADER_LENGTH), type, id, code, extra);
    }
  }

  /** Returns false, with nothing sent, if the link is full. */
  public boolean trySendPiece(int id, ByteBuffer message, int position, int length) {
    return trySendPiece(NativeFrame.PIECE, id, 0, message, position, length);
  }

  /** As the other, in a frame of this type and with this extra word. */
  public boolean trySendPiece(
      int type, int id, long extra, ByteBuffer message, int position, int length) {
    return trySend(type, id, position, extra, message, position, length);
  }

  /** Returns false, with nothing sent, if the link is full. */
  public boolean trySendPack(int id, ByteBuffer items, int position, int length) {
    return trySend(NativeFrame.PACK, id, 0, 0, items, position, length);
  }

  private boolean trySend(
      int type, int id, int code, long extra, ByteBuffer message, int position, int length) {
    if (!frames.claim(HEADER_LENGTH + length)) {
      return false;
    }
    ByteBuffer buffer = frames.buffer();
    int at = frames.offset();
    NativeFrame.putHeader(buffer, at, HEADER_LENGTH + length, type, id, code, extra);
    buffer.put(at + HEADER_LENGTH, message, position, length);
    frames.commit(HEADER_LENGTH + length);
    return true;
  }

  /** Has {@link Owner#sendPieces} called at the end of this turn, as every frame sent does. */
  public void flushLater() {
    frames.flushLater();
  }

  void follow(Terms agreed) {
    frames.setSlotSize(agreed.slotSize());
    frames.carryNull(agreed.has(Feature.NAMES));
  }

  long framesSent() {
    return frames.framesSent();
  }

  void onWritable() {
    frames.onWritable();
    for (ByteBuffer frame; (frame = backlog.peek()) != null && frames.copy(frame); ) {
      count(backlog.remove(), -1);
    }
    // Where room comes a little at a time, whoever goes first takes it all: so take turns.
    piecesGoFirst = !piecesGoFirst;
    if (piecesGoFirst) {
      owner.sendPieces();
    }
    owner.onRoom();
    frames.flushLater();
  }

  /** Closes the link, and drops all that has not reached it. */
  void close() {
    closed = true;
    frames.close();
    backlog.forEach(frame -> count(frame, -1));
    backlog.clear();
  }

  private void sendFromHeap(ByteBuffer frame, int kind, int id, int code, long extra) {
    NativeFrame.putHeader(frame, 0, frame.capacity(), kind, id, code, extra);
    if (!frames.copy(frame) && !closed) {
      backlog.add(frame);
      count(frame, 1);
    }
  }

  private void count(ByteBuffer frame, int sign) {
    if (NativeFrame.type(frame, 0) == NativeFrame.REPLY) {
      unsentReplies += sign;
    }
    owner.onUnsentBytes(sign * ((long) frame.capacity() + HEAP_BYTES_AROUND_A_FRAME));
  }
}
