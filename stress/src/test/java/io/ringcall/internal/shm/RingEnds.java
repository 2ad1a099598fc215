package io.ringcall.internal.shm;

import io.ringcall.internal.link.Link;
import io.ringcall.internal.link.LinkHandler;
import io.ringcall.internal.link.Peer;
import io.ringcall.internal.loop.EventLoop;
import io.ringcall.internal.shm.RingLayout.Side;
import io.ringcall.stress.rig.NoDriver;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Two real links over the smallest rings, which hold four frames. Each actor owns one. */
public abstract class RingEnds {
  static final int FRAMES_PER_RING = 4;

  private static final int FRAME_LENGTH = 56;
  private static final int LAST_WORD = FRAME_LENGTH - Long.BYTES;
  private static final RingLayout LAYOUT = new RingLayout(FRAME_LENGTH, 256);
  private static final Peer PEER = new Peer("the peer", "shm");

  private final ByteBuffer memory =
      ByteBuffer.allocateDirect(LAYOUT.totalLength()).order(ByteOrder.LITTLE_ENDIAN);

  final End writer = new End(Side.CALLER);
  final End reader = new End(Side.SERVICE);

  final void fillRing() {
    for (int i = 0; i < FRAMES_PER_RING; i++) {
      writer.send(1);
    }
  }

  final class End implements LinkHandler, Tether {
    final RingLink link;
    boolean rang;

    /** The sum of the first and last words of the first frame that it read, or -1. */
    long firstSum = -1;

    End(Side side) {
      EventLoop loop = new EventLoop("race", () -> 0, created -> new RingDriver(new NoDriver()));
      link = new RingLink(loop, PEER, this, memory, LAYOUT, side);
      link.open(opened -> this);
    }

    boolean send(long value) {
      int at = link.claim(FRAME_LENGTH);
      if (at != Link.NO_ROOM) {
        memory.putLong(at, value).putLong(at + LAST_WORD, value);
        link.commit(FRAME_LENGTH);
        link.flush();
      }
      return at != Link.NO_ROOM;
    }

    @Override
    public void onFrame(ByteBuffer buffer, int offset, int length) {
      if (firstSum < 0) {
        firstSum = buffer.getLong(offset) + buffer.getLong(offset + LAST_WORD);
      }
    }

    @Override
    public void ring() {
      rang = true;
    }

    @Override
    public void onWritable() {}

    @Override
    public void onEndOfInput() {}

    @Override
    public void onClosed(Throwable cause) {}

    @Override
    public boolean isTruncated() {
      return false;
    }

    @Override
    public void release() {}
  }
}
