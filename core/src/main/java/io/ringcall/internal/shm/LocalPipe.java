package io.ringcall.internal.shm;

import io.ringcall.internal.link.Link;
import io.ringcall.internal.link.LinkHandler;
import io.ringcall.internal.link.Peer;
import io.ringcall.internal.loop.EventLoop;
import io.ringcall.internal.shm.RingLayout.Side;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A connection inside one JVM. Its ends signal each other by posting to each other's loop, and the
 * second to be released frees the memory.
 */
final class LocalPipe {
  private final RingMemory region;
  private final RingLayout layout;
  private final PipeEnd caller;
  private final PipeEnd service;
  private final AtomicInteger holders = new AtomicInteger(2);

  LocalPipe(RingMemory region, RingLayout layout, EventLoop callerLoop, EventLoop serviceLoop) {
    this.region = region;
    this.layout = layout;
    this.caller = new PipeEnd(callerLoop, Side.CALLER);
    this.service = new PipeEnd(serviceLoop, Side.SERVICE);
  }

  PipeEnd caller() {
    return caller;
  }

  PipeEnd service() {
    return service;
  }

  /** Owned by its loop, except that any thread may release one that was never opened. */
  final class PipeEnd implements SideChannel {
    private final EventLoop loop;
    private final Side side;
    private final Runnable wake = this::wake;

    private @Nullable RingLink link;
    private boolean peerGone;

    private PipeEnd(EventLoop loop, Side side) {
      this.loop = loop;
      this.side = side;
    }

    void open(Peer peer, Function<Link, LinkHandler> opener) {
      link = new RingLink(loop, peer, this, region.buffer(), layout, side);
      link.open(opener);
      if (peerGone) {
        onPeerGone();
      }
    }

    @Override
    public void ring() {
      PipeEnd other = other();
      other.loop.post(other.wake);
    }

    @Override
    public boolean isTruncated() {
      return false;
    }

    @Override
    public void release() {
      if (holders.decrementAndGet() == 0) {
        region.free();
      } else {
        PipeEnd other = other();
        other.loop.post(other::onPeerGone);
      }
    }

    private void wake() {
      if (link != null) {
        link.wake();
      }
    }

    private void onPeerGone() {
      peerGone = true;
      if (link != null) {
        link.onPeerGone();
      }
    }

    private PipeEnd other() {
      return side == Side.CALLER ? service : caller;
    }
  }
}
