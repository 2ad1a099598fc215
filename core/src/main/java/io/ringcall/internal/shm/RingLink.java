package io.ringcall.internal.shm;

import io.ringcall.Dialect;
import io.ringcall.internal.link.FrameFilter;
import io.ringcall.internal.link.Link;
import io.ringcall.internal.link.LinkHandler;
import io.ringcall.internal.link.Peer;
import io.ringcall.internal.loop.EventLoop;
import io.ringcall.internal.shm.RingLayout.Side;
import java.io.EOFException;
import java.io.IOException;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One end of a pair of rings. Owned by its loop. It frees the memory in a command of its own, so
 * never under a frame that is being read or written.
 */
final class RingLink implements Link {
  private static final int MAX_FRAMES_PER_POLL = 64;
  private static final int MAX_SHORT_FRAME_LENGTH = 256;

  /** Its place in the driver's table. */
  int index;

  /** How many of the driver's sweeps have passed since it last carried a frame. */
  int idleSweeps;

  private final EventLoop loop;
  private final RingDriver driver;
  private final Peer peer;
  private final SideChannel sideChannel;
  private final ByteBuffer memory;
  private final RingLayout layout;
  private final RingReader reader;
  private final RingWriter writer;
  private final Doorbell doorbell;

  // Whether frames are batched until the flush. Only a caller's are: a reply must not wait for the
  // next handler.
  private final boolean gathers;

  @SuppressWarnings("NullAway.Init") // Set by open, before the loop can poll.
  private LinkHandler handler;

  private boolean reading = true;
  private boolean writing = true;
  private boolean unflushed;
  private boolean awaitingRoom;
  private boolean parked;

  RingLink(
      EventLoop loop,
      Peer peer,
      SideChannel sideChannel,
      ByteBuffer memory,
      RingLayout layout,
      Side side) {
    this.loop = loop;
    this.driver = (RingDriver) loop.driver();
    this.peer = peer;
    this.sideChannel = sideChannel;
    this.memory = memory;
    this.layout = layout;
    this.reader = new RingReader(memory, layout, side);
    this.writer = new RingWriter(memory, layout, side);
    this.doorbell = new Doorbell(memory, layout, side);
    this.gathers = side == Side.CALLER;
  }

  void open(Function<Link, LinkHandler> opener) {
    assert loop.inLoop();
    driver.add(this);
    handler = opener.apply(this);
  }

  @Override
  public Dialect dialect() {
    return Dialect.NATIVE;
  }

  @Override
  public Peer peer() {
    return peer;
  }

  @Override
  public int maxFrameLength() {
    return layout.maxFrameLength();
  }

  @Override
  public int claim(int maxLength) {
    assert loop.inLoop() && maxLength >= 0 && maxLength <= maxFrameLength();
    int offset = findRoom(maxLength);
    if (offset == NO_ROOM && writing) {
      awaitingRoom = true;
      wake();
    }
    return offset;
  }

  @Override
  public ByteBuffer sendBuffer() {
    return writer.buffer();
  }

  @Override
  public void commit(int length) {
    assert length >= 0 && length <= maxFrameLength();
    if (writing) {
      writer.commit(length);
      if (length > MAX_SHORT_FRAME_LENGTH) {
        writer.flush();
      } else if (gathers && unflushed) {
        writer.gather();
      }
      unflushed = true;
    }
  }

  @Override
  public void flush() {
    if (unflushed && writing) {
      unflushed = false;
      writer.flush();
      ringFor(Doorbell.FRAME);
      // An answer is likely, and polling for it spares the peer a system call.
      wake();
    }
  }

  @Override
  public void close() {
    assert loop.inLoop();
    end(null);
  }

  @Override
  public boolean pollIf(FrameFilter filter) {
    int length = peek();
    if (length == RingReader.EMPTY) {
      return reading && !awaitingRoom;
    }
    return filter.accepts(memory, reader.frameOffset(), length) && deliver(1) > 0;
  }

  /** Delivers some of what has arrived, and returns how much. */
  int poll() {
    int work = deliver(MAX_FRAMES_PER_POLL);
    if (awaitingRoom && hasRoom()) {
      awaitingRoom = false;
      handler.onWritable();
      work++;
    }
    if (work > 0) {
      idleSweeps = 0;
    }
    return work;
  }

  boolean hasWork() {
    return peek() != RingReader.EMPTY || (awaitingRoom && hasRoom());
  }

  /**
   * Stops polling this link until the peer rings its doorbell. False if the link has work already.
   */
  boolean tryPark() {
    doorbell.arm(awaitingRoom ? Doorbell.FRAME | Doorbell.ROOM : Doorbell.FRAME);
    if (hasWork()) {
      doorbell.disarm();
      return false;
    }
    parked = true;
    return true;
  }

  /** Has the loop poll this link every turn. */
  void wake() {
    idleSweeps = 0;
    if (parked && reading) {
      parked = false;
      driver.activate(this);
      doorbell.disarm();
    }
  }

  /** Delivers what the peer left behind, and ends the link. */
  void onPeerGone() {
    writing = false;
    try {
      // At most one lap of the ring is read, so that a peer that is still writing cannot hold the
      // loop.
      deliver(layout.capacity() / RingLayout.LINE);
    } finally {
      end(new EOFException(peer.address() + " closed the connection, or its process ended"));
    }
  }

  /** Ends the link if its memory can no longer be touched, and says whether that is so. */
  boolean failIfTruncated() {
    boolean truncated = sideChannel.isTruncated();
    if (truncated) {
      fail(new IOException("its file was truncated"));
    }
    return truncated;
  }

  private void fail(Throwable cause) {
    end(
        new IOException(
            "the memory shared with " + peer.address() + " is corrupt: " + cause.getMessage(),
            cause));
  }

  private int deliver(int maxFrames) {
    int count = 0;
    for (int length; count < maxFrames && (length = peek()) != RingReader.EMPTY; count++) {
      reader.fetch(length);
      try {
        handler.onFrame(memory, reader.frameOffset(), length);
      } catch (RuntimeException | Error e) {
        // A late report of a fault in mapped memory, say. The frame must not be delivered twice.
        end(e);
        throw e;
      }
      if (reader.advance(length)) {
        ringFor(Doorbell.ROOM);
      }
    }
    return count;
  }

  private int peek() {
    try {
      return reading ? reader.peek() : RingReader.EMPTY;
    } catch (ProtocolException e) {
      fail(e);
      return RingReader.EMPTY;
    }
  }

  private boolean hasRoom() {
    return findRoom(layout.maxFrameLength()) != NO_ROOM;
  }

  private int findRoom(int length) {
    try {
      return writing ? writer.claim(length) : NO_ROOM;
    } catch (ProtocolException e) {
      fail(e);
      return NO_ROOM;
    }
  }

  private void ringFor(int event) {
    if (doorbell.mustRing(event)) {
      sideChannel.ring();
    }
  }

  private void end(@Nullable Throwable cause) {
    if (reading) {
      reading = false;
      writing = false;
      loop.post(() -> free(cause));
    }
  }

  private void free(@Nullable Throwable cause) {
    driver.remove(this);
    try {
      if (cause == null) {
        // Once told that this end has gone, the peer reads what is left in the ring.
        writer.flush();
      }
    } finally {
      try {
        sideChannel.release();
      } finally {
        handler.onClosed(cause);
      }
    }
  }
}
