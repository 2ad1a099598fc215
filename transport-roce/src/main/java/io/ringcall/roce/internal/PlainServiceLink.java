package io.ringcall.roce.internal;

import io.ringcall.internal.loop.EventLoop;
import io.ringcall.internal.wire.PlainFrame;
import io.ringcall.jni.internal.VerbsException;
import java.net.ProtocolException;
import java.nio.ByteBuffer;

/** A {@code cpu-roce://} service's link to one caller, which has a ring and a key of its own. */
final class PlainServiceLink extends PlainLink {
  // For a caller that times out and sends on, more than a ring ahead of the replies.
  private static final int SPARE_RECEIVES = 32;

  // An mlx5 card hands a SEND of up to 64 bytes to its driver, which crashes a caller whose ring
  // is registered at address 0, as CUDA-Q's is.
  private static final int SHORTEST_SAFE_REPLY = 65;

  private final RequestOrder order;

  PlainServiceLink(EventLoop loop, LocalEnd end, Geometry geometry, String peerAddress)
      throws VerbsException {
    super(
        loop,
        end,
        geometry,
        shape(geometry, true, geometry.ringBytes(), geometry.slots() + SPARE_RECEIVES),
        peerAddress);
    order = new RequestOrder(geometry.slots());
    for (int i = 0; i < geometry.slots() + SPARE_RECEIVES; i++) {
      addReceive(0, 0, 0);
    }
  }

  @Override
  void send(int offset, int length) {
    addReply(offset, length, Math.min(SHORTEST_SAFE_REPLY, geometry.slotSize()));
  }

  @Override
  void onReceive(int tag, boolean isWrite, int immediate, int length) {
    int slot = immediate & (Geometry.MAX_SLOTS - 1);
    if (!geometry.holds(isWrite, slot, length)) {
      String misfit = geometry.describeMisfit(isWrite, slot, length);
      loop.log()
          .warn(
              "closed a connection whose write fits no slot",
              "closed the connection from " + peer().address() + ": " + misfit);
      fail(new ProtocolException(misfit));
      return;
    }
    addReceive(0, 0, 0);
    if (pair.unpostedReceives() >= SPARE_RECEIVES / 2) {
      flushLater();
    }
    ByteBuffer ring = pair.inbound();
    int offset = slot * geometry.slotSize();
    int lost =
        length < PlainFrame.HEADER_LENGTH
            ? order.admitWithoutId(slot)
            : order.admit(slot, PlainFrame.id(ring, offset));
    if (lost > 0) {
      handler.onFramesLost(lost);
    }
    if (lost != RequestOrder.OLD && isOpen()) {
      handler.onFrame(ring, offset, length);
    }
  }
}
