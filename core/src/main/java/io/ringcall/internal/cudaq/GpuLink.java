package io.ringcall.internal.cudaq;

import io.ringcall.Dialect;
import io.ringcall.internal.Log;
import io.ringcall.internal.link.Dialer;
import io.ringcall.internal.link.Link;
import io.ringcall.internal.link.LinkHandler;
import io.ringcall.internal.link.Peer;
import io.ringcall.internal.loop.EventLoop;
import io.ringcall.internal.wire.Body;
import io.ringcall.internal.wire.PlainFrame;
import io.ringcall.internal.wire.Status;
import java.nio.ByteBuffer;

/**
 * A plain link over a {@link FlagRing}. Every request gets one reply, in order: where the
 * dispatcher gives none, or is not asked, the link makes it. Owned by the loop.
 */
final class GpuLink implements Link, FlagDriver.Watcher {
  private final EventLoop loop;
  private final FlagRing ring;
  private final Peer peer;
  private final int slots;
  private final ByteBuffer ownReply = Body.allocate(PlainFrame.HEADER_LENGTH);

  // The unanswered requests, by their count modulo the slots.
  private final int[] ids;
  private final boolean[] inRing;
  private long sent;
  private long answered;

  /** The requests of earlier links, whose ids mean nothing to this one. */
  private int orphans;

  private boolean wantsRoom;
  private boolean failureLogged;
  private boolean closed;

  @SuppressWarnings("NullAway.Init") // Set by open, before anything is polled.
  private LinkHandler handler;

  GpuLink(EventLoop loop, FlagRing ring, Peer peer) {
    this.loop = loop;
    this.ring = ring;
    this.peer = peer;
    this.slots = ring.layout.slots();
    this.ids = new int[slots];
    this.inRing = new boolean[slots];
    this.orphans = ring.inFlight();
  }

  void open(Dialer dialer) {
    handler = dialer.onConnected(this);
  }

  @Override
  public boolean isWaiting() {
    return !closed && (sent != answered || wantsRoom);
  }

  @Override
  public int poll() {
    int work = 0;
    for (;
        !closed && orphans > 0 && ring.oldestOutcome() != FlagRing.RequestState.PENDING;
        orphans--) {
      ring.releaseOldest();
      work++;
    }
    while (!closed && work < slots && sent != answered && answerOldest()) {
      work++;
    }
    if (wantsRoom && hasRoom()) {
      wantsRoom = false;
      handler.onWritable();
      work++;
    }
    return work;
  }

  private boolean answerOldest() {
    int at = (int) (answered % slots);
    int id = ids[at];
    if (!inRing[at]) {
      answered++;
      reply(id, Status.UNKNOWN_FUNCTION);
      return true;
    }
    FlagRing.RequestState outcome =
        orphans > 0 ? FlagRing.RequestState.PENDING : ring.oldestOutcome();
    if (outcome == FlagRing.RequestState.PENDING) {
      return false;
    }
    answered++;
    int offset = ring.oldestResponse();
    if (outcome == FlagRing.RequestState.DROPPED) {
      reply(id, Status.UNKNOWN_FUNCTION);
    } else if (outcome == FlagRing.RequestState.FAILED) {
      fail(id, "set the error flag 0x%016x".formatted(ring.oldestFlag()));
    } else if (PlainFrame.magic(ring.memory, offset) != PlainFrame.RESPONSE_MAGIC
        || PlainFrame.id(ring.memory, offset) != id) {
      fail(id, "wrote a response without its magic or its request's id");
    } else {
      handler.onFrame(ring.memory, offset, maxFrameLength());
    }
    // Released after onFrame, or a call made from the handler could overwrite the response being
    // read.
    ring.releaseOldest();
    return true;
  }

  private void fail(int id, String what) {
    if (!failureLogged) {
      failureLogged = true;
      Log.warn("the dispatcher of " + peer.address() + " " + what + " (logged once)");
    }
    reply(id, Status.HANDLER_FAILED);
  }

  private void reply(int id, int status) {
    PlainFrame.putHeader(ownReply, 0, PlainFrame.RESPONSE_MAGIC, status, 0, id, 0);
    handler.onFrame(ownReply, 0, PlainFrame.HEADER_LENGTH);
  }

  private boolean hasRoom() {
    return !closed && !ring.isFull() && sent - answered < slots;
  }

  @Override
  public Dialect dialect() {
    return Dialect.PLAIN;
  }

  @Override
  public Peer peer() {
    return peer;
  }

  @Override
  public int maxFrameLength() {
    return ring.layout.slotSize();
  }

  @Override
  public int claim(int maxLength) {
    wantsRoom = !hasRoom();
    return wantsRoom ? NO_ROOM : ring.nextRequest();
  }

  @Override
  public ByteBuffer sendBuffer() {
    return ring.memory;
  }

  @Override
  public void commit(int length) {
    if (closed) {
      return;
    }
    int at = (int) (sent++ % slots);
    ids[at] = PlainFrame.id(ring.memory, ring.nextRequest());
    inRing[at] = ring.serves(PlainFrame.code(ring.memory, ring.nextRequest()));
    if (inRing[at]) {
      ring.publish();
    }
  }

  @Override
  public void flush() {}

  @Override
  public void close() {
    if (!closed) {
      closed = true;
      loop.post(() -> handler.onClosed(null));
    }
  }
}
