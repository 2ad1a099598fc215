package io.ringcall.stress.rig;

import io.ringcall.Dialect;
import io.ringcall.internal.link.Link;
import io.ringcall.internal.link.LinkHandler;
import io.ringcall.internal.link.Peer;
import io.ringcall.internal.loop.EventLoop;
import io.ringcall.internal.wire.Body;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.function.Function;

/**
 * One end of a connection in a {@link World}. It gives no more than {@link Link} promises: a frame
 * leaves only when flushed, claimed room is dirty, and a frame is wiped once it has been read.
 */
@SuppressWarnings("ByteBufferBackingArray") // Body.allocate wraps a whole array.
public final class MemoryLink implements Link {
  private static final int OFFSET = 8;
  private static final int DIRTY_BYTES = 256;
  private static final byte DIRT = 0x5A;
  private static final byte[] END_OF_INPUT = {};

  final EventLoop loop;
  MemoryLink peer;

  private final World world;
  private final Dialect dialect;
  private final int capacity;
  private final ByteBuffer sendBuffer;
  private final Referee referee;
  private final Deque<byte[]> unflushed = new ArrayDeque<>();
  private final Deque<byte[]> onTheWay = new ArrayDeque<>();
  private final Deque<byte[]> arrived = new ArrayDeque<>();
  private LinkHandler handler;
  private int claimed = -1;
  private boolean reading = true;
  private boolean jammed;
  private boolean awaitingRoom;
  private boolean closed;
  private boolean severed;
  private boolean gone;

  private MemoryLink(World world, EventLoop loop, Dialect dialect, int maxFrameLength) {
    this.world = world;
    this.loop = loop;
    this.dialect = dialect;
    this.capacity = world.linkCapacity;
    this.sendBuffer = Body.allocate(OFFSET + maxFrameLength);
    this.referee = new Referee(world.breaches, loop == world.serviceLoop);
    world.links.add(this);
  }

  /** Returns the caller's end. */
  static MemoryLink connect(World world, Dialect dialect, int maxFrameLength) {
    MemoryLink caller = new MemoryLink(world, world.callerLoop, dialect, maxFrameLength);
    caller.peer = new MemoryLink(world, world.serviceLoop, dialect, maxFrameLength);
    caller.peer.peer = caller;
    return caller;
  }

  void open(Function<Link, LinkHandler> opener) {
    handler = opener.apply(this);
  }

  /** Carries some of the flushed frames to the other end, and returns how many. */
  public int carry(int maxFrames) {
    int count = 0;
    for (; count < maxFrames && !onTheWay.isEmpty(); count++) {
      peer.inject(onTheWay.remove());
    }
    return count;
  }

  /** Loses the oldest frame on its way from this end. */
  public void lose() {
    if (onTheWay.peek() != END_OF_INPUT) {
      onTheWay.poll();
    }
  }

  /** Has this end receive a frame, whoever made it. */
  public void inject(byte[] frame) {
    if (!closed) {
      arrived.add(frame);
    }
  }

  /** While jammed, this end has no room to send. */
  public void setJammed(boolean jam) {
    jammed = jam;
  }

  /** Fails this end and loses what it had sent. The other end is not told. */
  public void sever() {
    severed = true;
    unflushed.clear();
    onTheWay.clear();
    end(new IOException("the link was cut"));
  }

  /** Fails both ends. */
  public void cut() {
    sever();
    peer.sever();
  }

  public boolean isSevered() {
    return severed;
  }

  boolean isClosed() {
    return closed;
  }

  boolean isHandledBy(LinkHandler candidate) {
    return handler == candidate;
  }

  boolean isGone() {
    return gone;
  }

  boolean hasWork() {
    return closed ? !gone : canDeliver() || canWriteAgain();
  }

  int poll() {
    int work = 0;
    for (; canDeliver(); work++) {
      deliver(arrived.remove());
    }
    if (canWriteAgain()) {
      awaitingRoom = false;
      handler.onWritable();
      work++;
    }
    return work;
  }

  @Override
  public Dialect dialect() {
    return dialect;
  }

  @Override
  public Peer peer() {
    return new Peer("memory://" + peer.loop.name(), "memory");
  }

  @Override
  public int maxFrameLength() {
    return sendBuffer.capacity() - OFFSET;
  }

  @Override
  public int claim(int maxLength) {
    require(loop.inLoop() && maxLength <= maxFrameLength(), "a claim off the loop, or too long");
    awaitingRoom |= !hasRoom();
    claimed = hasRoom() ? maxLength : -1;
    Arrays.fill(sendBuffer.array(), OFFSET, OFFSET + Math.min(maxLength, DIRTY_BYTES), DIRT);
    return hasRoom() ? OFFSET : NO_ROOM;
  }

  @Override
  public ByteBuffer sendBuffer() {
    return sendBuffer;
  }

  @Override
  public void commit(int length) {
    require(length <= claimed, "a commit beyond its claim");
    claimed = -1;
    if (dialect == Dialect.NATIVE) {
      referee.onSent(sendBuffer, OFFSET, length);
    }
    if (!closed) {
      unflushed.add(Arrays.copyOfRange(sendBuffer.array(), OFFSET, OFFSET + length));
    }
  }

  @Override
  public void flush() {
    onTheWay.addAll(unflushed);
    unflushed.clear();
  }

  @Override
  public void setReading(boolean resume) {
    reading = resume;
  }

  @Override
  public void close() {
    if (!closed) {
      flush();
      onTheWay.add(END_OF_INPUT);
      end(null);
    }
  }

  private void end(Throwable cause) {
    if (!closed) {
      closed = true;
      arrived.clear();
      loop.post(
          () -> {
            gone = true;
            if (handler != null) {
              handler.onClosed(cause);
            }
          });
    }
  }

  private void deliver(byte[] frame) {
    if (frame == END_OF_INPUT) {
      handler.onEndOfInput();
    } else {
      ByteBuffer buffer = Body.allocate(OFFSET + frame.length).put(OFFSET, frame);
      handler.onFrame(buffer, OFFSET, frame.length);
      Arrays.fill(buffer.array(), DIRT);
    }
  }

  private boolean canDeliver() {
    return handler != null && reading && !arrived.isEmpty();
  }

  private boolean canWriteAgain() {
    return awaitingRoom && hasRoom();
  }

  private boolean hasRoom() {
    int unread = unflushed.size() + onTheWay.size() + peer.arrived.size();
    return !closed && !jammed && unread < capacity;
  }

  private void require(boolean holds, String breach) {
    if (!holds) {
      world.breaches.add("the link of " + loop + ": " + breach);
      throw new AssertionError(breach);
    }
  }
}
