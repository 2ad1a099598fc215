package io.ringcall.roce.internal;

import io.ringcall.internal.loop.EventLoop;
import io.ringcall.jni.internal.QueuePair.PairShape;
import io.ringcall.jni.internal.ShimLayout;
import io.ringcall.jni.internal.VerbsException;

/**
 * A {@code cpu-roce://} caller: writes request k to slot k mod N, and receives replies as sends.
 */
final class PlainCallerLink extends PlainLink {
  // For replies that nobody waits for, such as duplicates.
  private static final int MAX_SPARE_RECEIVES = 8;

  private int nextSlot;

  PlainCallerLink(EventLoop loop, LocalEnd end, Geometry geometry, String peerAddress)
      throws VerbsException {
    super(loop, end, geometry, shape(geometry), peerAddress);
    for (int buffer = 0; buffer < receives(geometry); buffer++) {
      receiveInto(buffer * alignUp(geometry.slotSize()));
    }
  }

  private static PairShape shape(Geometry geometry) {
    int receives = receives(geometry);
    return shape(geometry, false, receives * alignUp(geometry.slotSize()), receives);
  }

  private static int receives(Geometry geometry) {
    return geometry.slots() + Math.min(geometry.slots(), MAX_SPARE_RECEIVES);
  }

  @Override
  void send(int offset, int length) {
    addSend(
        ShimLayout.WRITE_WITH_IMMEDIATE, offset, length, nextSlot * geometry.slotSize(), nextSlot);
    nextSlot = (nextSlot + 1) & (geometry.slots() - 1);
  }

  @Override
  void onReceive(int offset, boolean isWrite, int immediate, int length) {
    // An empty write needs no permission, and leaves the buffer's last reply in place.
    if (!isWrite) {
      handler.onFrame(pair.inbound(), offset, length);
    }
    // Posted after delivery, as the device may write to the buffer as soon as it has it back.
    receiveInto(offset);
    if (pair.unpostedReceives() > geometry.slots()) {
      flushLater();
    }
  }

  private void receiveInto(int offset) {
    addReceive(offset, offset, geometry.slotSize());
  }
}
