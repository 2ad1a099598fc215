package io.ringcall.internal.dialect;

import static io.ringcall.internal.wire.NativeFrame.HEADER_LENGTH;

import io.ringcall.internal.link.Link;
import io.ringcall.internal.loop.EventLoop;
import io.ringcall.internal.payload.SlotWriter;
import io.ringcall.internal.wire.Body;
import io.ringcall.internal.wire.NativeFrame;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * Sends native frames, and never refuses one. A frame is written straight into the link where there
 * is room, and otherwise waits on the heap, in order. The pieces of large messages go last, a few
 * each turn, so that small frames flow between them. Owned by the loop.
 */
public final class Outbox {
  /** Hears what becomes of frames that could not leave at once. */
  public interface Owner {
    /** The heap held by unsent frames and messages grew, or shrank if negative. */
    void onUnsentBytes(long change);

    /** The link has room again, or a large message has left. No codec is running. */
    void onRoom();
  }

  private static final int PIECE_BYTES_PER_TURN = 64 * 1024;
  private static final int HEAP_BYTES_AROUND_A_FRAME = 80;

  private final FrameWriter frames;
  private final Owner owner;
  private final Queue<ByteBuffer> backlog = new ArrayDeque<>(0);
  private final Queue<LargeMessage> largeMessages = new ArrayDeque<>(0);

  private boolean inSlot;
  private boolean piecesGoFirst;
  private boolean closed;
  private long unsentBytes;

  Outbox(EventLoop loop, Link link, Owner owner) {
    this.frames = new FrameWriter(loop, link, link.maxFrameLength(), this::sendPieces);
    this.owner = owner;
  }

  public boolean isFull() {
    return frames.isFull();
  }

  public boolean isEncoding() {
    return frames.isEncoding();
  }

  public long unsentBytes() {
    return unsentBytes;
  }

  public int unsentFrames() {
    return backlog.size();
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
    return inSlot && payload.overflow() == null;
  }

  /**
   * Sends the open payload as one frame, or announces it as a large message.
   *
   * @return that message, whose pieces wait for {@link #queue}; null for a single frame
   */
  public @Nullable LargeMessage send(SlotWriter payload, int kind, int id, int code, long extra) {
    int length = (int) payload.length();
    ByteBuffer overflow = payload.overflow();
    if (inSlot && overflow == null) {
      int frameLength = HEADER_LENGTH + length;
      NativeFrame.putHeader(frames.buffer(), frames.offset(), frameLength, kind, id, code, extra);
      frames.commit(frameLength);
      return null;
    }
    if (overflow == null || length <= frames.slotCapacity()) {
      sendFromHeap(FrameWriter.frameOf(payload), kind, id, code, extra);
      return null;
    }
    ByteBuffer announcement = Body.allocate(HEADER_LENGTH + Integer.BYTES);
    int large = kind | NativeFrame.kind(0, NativeFrame.FLAG_LARGE, 0);
    sendFromHeap(announcement.putInt(HEADER_LENGTH, length), large, id, code, extra);
    return new LargeMessage(id, overflow, length);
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

  /** Sends a body of any length. */
  public void sendBytes(int type, int id, int code, long extra, byte[] body) {
    SlotWriter payload = open(body.length);
    try {
      payload.writeBytes(body);
      LargeMessage large = send(payload, type, id, code, extra);
      if (large != null) {
        queue(large);
      }
    } finally {
      payload.close();
    }
  }

  /** Sends a status with the first {@code maxLength} bytes of its text. */
  public void sendText(int type, int id, int status, String text, int maxLength) {
    byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
    sendBytes(type, id, status, 0, Arrays.copyOf(bytes, Math.min(bytes.length, maxLength)));
  }

  /** Sends a large message's pieces from the first, after those of earlier messages. */
  public void queue(LargeMessage message) {
    message.sent = 0;
    if (!message.queued && !closed) {
      message.queued = true;
      largeMessages.add(message);
      addUnsent(message.bytes.capacity());
      frames.flushLater();
    }
  }

  /** Sends no more of a large message. */
  public void withdraw(LargeMessage message) {
    if (message.queued) {
      message.queued = false;
      largeMessages.remove(message);
      addUnsent(-message.bytes.capacity());
    }
  }

  int slotCapacity() {
    return frames.slotCapacity();
  }

  void setSlotSize(int agreed) {
    frames.setSlotSize(agreed);
  }

  long framesSent() {
    return frames.framesSent();
  }

  void onWritable() {
    frames.onWritable();
    for (ByteBuffer frame; (frame = backlog.peek()) != null && frames.copy(frame); ) {
      backlog.remove();
      addUnsent(-frame.capacity() - HEAP_BYTES_AROUND_A_FRAME);
    }
    // Where room comes a little at a time, whoever goes first takes it all: so take turns.
    piecesGoFirst = !piecesGoFirst;
    if (piecesGoFirst) {
      sendPieces();
    }
    owner.onRoom();
    frames.flushLater();
  }

  /** Closes the link, and drops all that has not reached it. */
  void close() {
    closed = true;
    frames.close();
    backlog.clear();
    largeMessages.forEach(message -> message.queued = false);
    largeMessages.clear();
    addUnsent(-unsentBytes);
  }

  private void sendFromHeap(ByteBuffer frame, int kind, int id, int code, long extra) {
    NativeFrame.putHeader(frame, 0, frame.capacity(), kind, id, code, extra);
    if (!frames.copy(frame) && !closed) {
      backlog.add(frame);
      addUnsent(frame.capacity() + HEAP_BYTES_AROUND_A_FRAME);
    }
  }

  private void sendPieces() {
    boolean anyFinished = false;
    int allowance = PIECE_BYTES_PER_TURN;
    for (LargeMessage message; (message = largeMessages.peek()) != null; ) {
      int length = Math.min(frames.slotCapacity(), message.length - message.sent);
      if (allowance <= 0 || !frames.claim(HEADER_LENGTH + length)) {
        break;
      }
      sendPiece(message, length);
      allowance -= HEADER_LENGTH + length;
      if (message.isSent()) {
        withdraw(message);
        anyFinished = true;
        if (message.afterwards != null) {
          message.afterwards.run();
        }
      }
    }
    if (anyFinished) {
      owner.onRoom();
    }
  }

  // Each commit books the next flush, which carries on with the rest.
  private void sendPiece(LargeMessage message, int length) {
    ByteBuffer buffer = frames.buffer();
    int at = frames.offset();
    NativeFrame.putHeader(
        buffer, at, HEADER_LENGTH + length, NativeFrame.PIECE, message.id, message.sent, 0);
    buffer.put(at + HEADER_LENGTH, message.bytes, message.sent, length);
    frames.commit(HEADER_LENGTH + length);
    message.sent += length;
  }

  private void addUnsent(long change) {
    unsentBytes += change;
    owner.onUnsentBytes(change);
  }
}
