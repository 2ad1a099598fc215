package io.ringcall.internal.dialect;

import io.ringcall.internal.link.Link;
import io.ringcall.internal.loop.EventLoop;
import io.ringcall.internal.payload.SlotWriter;
import io.ringcall.internal.wire.Body;
import io.ringcall.internal.wire.PlainFrame;
import java.nio.ByteBuffer;

/**
 * The sending half of a link, for either dialect: it remembers that the link is full, points a
 * codec at the claimed slot, and flushes once a turn. Owned by the loop.
 */
public final class FrameWriter {
  /** The same in both dialects, so that a slot holds the same payload in each. */
  public static final int HEADER_LENGTH = PlainFrame.HEADER_LENGTH;

  private static final ByteBuffer NOWHERE = Body.allocate(0);

  private final EventLoop loop;
  private final Link link;
  private final SlotWriter payload = new SlotWriter();
  private final Runnable flush = this::flush;
  private final Runnable beforeFlush;

  private int slotSize;
  private int offset = Link.NO_ROOM;
  private boolean full;
  private boolean closed;
  private boolean flushDue;
  private long framesSent;

  public FrameWriter(EventLoop loop, Link link, int slotSize, Runnable beforeFlush) {
    this.loop = loop;
    this.link = link;
    this.slotSize = slotSize;
    this.beforeFlush = beforeFlush;
  }

  public void setSlotSize(int agreed) {
    slotSize = agreed;
  }

  public void carryNull(boolean peerHasNull) {
    payload.carryNull(peerHasNull);
  }

  public int slotCapacity() {
    return slotSize - HEADER_LENGTH;
  }

  /** Finishes the sentence "the result takes N bytes, and ...". */
  public String describeSlot() {
    return "a slot holds %d (slot-size %d, less the header's %d)"
        .formatted(slotCapacity(), slotSize, HEADER_LENGTH);
  }

  /** Explains a plain frame that came with less payload than its header says. */
  public String describeShortfall(long announced, int received) {
    return "the frame announces %d bytes and has %d; one that is padded beyond slot-size (%d here) is cut"
        .formatted(announced, received, slotSize);
  }

  /** True from a claim that failed until {@link #onWritable}. */
  public boolean isFull() {
    return full;
  }

  public void onWritable() {
    full = closed;
  }

  /** Closes the link. From now on it is full for good. */
  public void close() {
    full = true;
    closed = true;
    link.close();
  }

  /** Whether a codec is running. Users' code inside it must not start another frame. */
  public boolean isEncoding() {
    return payload.isOpen();
  }

  public long framesSent() {
    return framesSent;
  }

  public boolean claimSlot() {
    return claim(slotSize);
  }

  public boolean claim(int frameLength) {
    if (!full) {
      offset = link.claim(frameLength);
      full = offset == Link.NO_ROOM;
    }
    return !full;
  }

  public ByteBuffer buffer() {
    return link.sendBuffer();
  }

  /** Where the claimed frame starts in {@link #buffer}. */
  public int offset() {
    return offset;
  }

  /** Opens the payload of the claimed slot. Whoever opens closes. */
  public SlotWriter openInSlot(int maxLength) {
    payload.open(link.sendBuffer(), offset + HEADER_LENGTH, slotCapacity(), maxLength);
    return payload;
  }

  /** Opens a payload that cannot be sent yet, and so goes to the heap. */
  public SlotWriter openOnHeap(int maxLength) {
    payload.open(NOWHERE, 0, 0, maxLength);
    return payload;
  }

  /** A whole frame on the heap, with a blank header, from a payload that was opened there. */
  public static ByteBuffer frameOf(SlotWriter payload) {
    ByteBuffer bytes = payload.overflow();
    int length = (int) payload.length();
    ByteBuffer frame = Body.allocate(HEADER_LENGTH + length);
    return bytes == null ? frame : frame.put(HEADER_LENGTH, bytes, 0, length);
  }

  public void commit(int frameLength) {
    link.commit(frameLength);
    framesSent++;
    flushLater();
  }

  /** Sends a frame from the heap. Returns false if the link has no room for it. */
  public boolean copy(ByteBuffer frame) {
    if (!claim(frame.capacity())) {
      return false;
    }
    link.sendBuffer().put(offset, frame, 0, frame.capacity());
    commit(frame.capacity());
    return true;
  }

  public void flushLater() {
    if (!flushDue) {
      flushDue = true;
      loop.flushLater(flush);
    }
  }

  private void flush() {
    flushDue = false;
    beforeFlush.run();
    if (!closed) {
      link.flush();
    }
  }
}
