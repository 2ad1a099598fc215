package io.ringcall.internal.shm;

import io.ringcall.internal.link.Link;
import io.ringcall.internal.link.LinkHandler;
import io.ringcall.internal.link.Peer;
import io.ringcall.internal.loop.Driver;
import io.ringcall.internal.loop.EventLoop;
import io.ringcall.internal.shm.RingLayout.Side;
import io.ringcall.stress.rig.NoDriver;
import io.ringcall.stress.rig.StartLine;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Two real links over the smallest rings, which hold four frames. Each actor owns one. */
public abstract class RingEnds {
  // A missing fence shows only within nanoseconds, so each state is raced many times.
  private static final int ROUNDS = 1000;
  private static final int MAX_DELAY_BITS = 4;
  private static final int FRAME_LENGTH = 56;
  private static final int LAST_WORD = FRAME_LENGTH - Long.BYTES;
  private static final RingLayout LAYOUT = new RingLayout(FRAME_LENGTH, 256);
  private static final Peer PEER = new Peer("the peer", "shm");

  private final ByteBuffer memory =
      ByteBuffer.allocateDirect(LAYOUT.totalLength()).order(ByteOrder.LITTLE_ENDIAN);

  private final StartLine start = new StartLine();

  final End writer = new End(Side.CALLER);
  final End reader = new End(Side.SERVICE);

  final void fillRing() {
    for (boolean room = true; room; ) {
      room = writer.send(1);
    }
  }

  /** Goes to sleep in each round, and returns whether it ever did so with no bell to wake it. */
  final boolean losesWakeUp(End sleeper, End waker, Runnable beforeRound) {
    boolean lost = false;
    for (int i = 0; i < ROUNDS; i++) {
      sleeper.link.wake();
      sleeper.link.poll();
      beforeRound.run();
      sleeper.slept = false;
      waker.rang = false;
      start.meet(MAX_DELAY_BITS);
      sleeper.driver.await(1);
      start.meet(0);
      lost |= sleeper.slept && !waker.rang;
    }
    return lost;
  }

  /** The other actor's part in {@link #losesWakeUp}. */
  final void inEachRound(Runnable giveWork) {
    for (int i = 0; i < ROUNDS; i++) {
      start.meet(MAX_DELAY_BITS);
      giveWork.run();
      start.meet(0);
    }
  }

  final class End implements LinkHandler, SideChannel {
    final RingLink link;
    private boolean rang;
    private boolean slept;
    private final RingDriver driver;

    /** The sum of the first and last words of the first frame that it read, or -1. */
    long firstSum = -1;

    /** The same, over all that it read. */
    long total;

    End(Side side) {
      Driver signals =
          new NoDriver() {
            @Override
            public void await(long timeoutNanos) {
              slept = true;
            }
          };
      EventLoop loop = new EventLoop("race", () -> 0, created -> new RingDriver(created, signals));
      driver = (RingDriver) loop.driver();
      link = new RingLink(loop, PEER, this, memory, LAYOUT, side);
      link.open(opened -> this);
    }

    boolean send(long value) {
      boolean sent = commit(value);
      link.flush();
      return sent;
    }

    boolean commit(long value) {
      int at = link.claim(FRAME_LENGTH);
      if (at != Link.NO_ROOM) {
        link.sendBuffer().putLong(at, value).putLong(at + LAST_WORD, value);
        link.commit(FRAME_LENGTH);
      }
      return at != Link.NO_ROOM;
    }

    @Override
    public void onFrame(ByteBuffer buffer, int offset, int length) {
      total += buffer.getLong(offset) + buffer.getLong(offset + LAST_WORD);
      if (firstSum < 0) {
        firstSum = total;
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
