package io.ringcall.roce.internal;

import io.ringcall.internal.config.Settings;
import io.ringcall.internal.loop.EventLoop;
import io.ringcall.internal.wire.PlainFrame;
import io.ringcall.jni.internal.QueuePair.Shape;
import io.ringcall.jni.internal.VerbsException;
import java.io.IOException;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/**
 * A {@code cpu-roce://} service's link to an FPGA, which writes on a timer whether or not the slot
 * has been read. Arrivals are gathered until the completion queue is dry, so that those whose slot
 * has been overwritten, or is the next to be, are counted and not read. Nothing that the FPGA sends
 * ends the link, since it could not make another.
 */
final class FpgaLink extends PlainLink {
  // Each frame takes one, and with none left frames vanish without a trace.
  private static final int RECEIVES = 4096;
  private static final int REPOST_THRESHOLD = 64;

  /** Hears why the link ended. */
  Consumer<Throwable> onEnded = cause -> {};

  private final int replyLength;
  private final int mtu;
  private final AtomicLong overruns;
  private final Warnings warnings = new Warnings();
  private final Runnable deliverArrivals = this::deliverArrivals;
  private final ByteBuffer copy;

  // Arrivals not yet delivered, by their count modulo the slots.
  private final int[] arrivedImmediates;
  private final int[] arrivedLengths;
  private final int[] arrivedIds;
  private final long[] arrivedTimestamps;
  private long arrived;
  private long delivered;

  // What was last delivered from each slot.
  private final boolean[] used;
  private final int[] ids;
  private final long[] timestamps;

  private int lastImmediate;
  private long newestTimestamp;

  FpgaLink(EventLoop loop, LocalEnd end, Settings settings, String peerAddress, AtomicLong overruns)
      throws VerbsException {
    super(loop, end, Geometry.of(settings), shape(Geometry.of(settings)), peerAddress);
    int frameSize = settings.get(RoceOptions.FRAME_SIZE);
    this.replyLength = frameSize == 0 ? geometry.slotSize() : frameSize;
    this.mtu = end.mtu();
    this.overruns = overruns;
    this.copy = ByteBuffer.allocateDirect(geometry.slotSize()).order(ByteOrder.LITTLE_ENDIAN);
    this.arrivedImmediates = new int[geometry.slots()];
    this.arrivedLengths = new int[geometry.slots()];
    this.arrivedIds = new int[geometry.slots()];
    this.arrivedTimestamps = new long[geometry.slots()];
    this.used = new boolean[geometry.slots()];
    this.ids = new int[geometry.slots()];
    this.timestamps = new long[geometry.slots()];
    for (int i = 0; i < RECEIVES; i++) {
      addReceive(0, 0, 0);
    }
  }

  private static Shape shape(Geometry geometry) {
    return shape(geometry, true, geometry.ringBytes(), RECEIVES);
  }

  @Override
  boolean mayFence() {
    return false;
  }

  @Override
  void send(int offset, int length) {
    addReply(offset, length, replyLength);
  }

  @Override
  void onFreed() {
    onEnded.accept(
        Objects.requireNonNullElseGet(
            failure(), () -> new IOException("the connection was closed")));
  }

  @Override
  void onReceive(int tag, boolean isWrite, int immediate, int length) {
    addReceive(0, 0, 0);
    if (pair.unpostedReceives() >= REPOST_THRESHOLD) {
      flushLater();
    }
    int slot = slotOf(immediate);
    if (!geometry.holds(isWrite, slot, length)) {
      warnings.warn(
          peer().address() + ": dropped: " + geometry.describeMisfit(isWrite, slot, length));
      return;
    }
    long timestamp = timestampIn(slot, length);
    boolean isLate = arrived > 0 && packetsSinceLast(immediate) <= 0 && immediate != slot;
    if (isLate && timestamp <= newestTimestamp) {
      return;
    }
    countMissing(immediate, length);
    if (arrived == delivered) {
      queues.whenDrained(deliverArrivals);
    } else if (arrived - delivered == Math.max(1, geometry.slots() - 1)) {
      delivered++;
      overruns.incrementAndGet();
    }
    int at = (int) arrived++ & (geometry.slots() - 1);
    arrivedImmediates[at] = immediate;
    arrivedLengths[at] = length;
    arrivedIds[at] = PlainFrame.id(pair.inbound(), slot * geometry.slotSize());
    arrivedTimestamps[at] = timestamp;
    lastImmediate = immediate;
    newestTimestamp = Math.max(newestTimestamp, timestamp);
  }

  private void countMissing(int immediate, int length) {
    int packetsPerFrame = Math.max(1, (length + mtu - 1) / mtu);
    int missing = packetsSinceLast(immediate) / packetsPerFrame - 1;
    if (arrived > 0 && missing > 0) {
      overruns.addAndGet(missing);
    }
  }

  private int packetsSinceLast(int immediate) {
    return ((immediate & -Geometry.MAX_SLOTS) - (lastImmediate & -Geometry.MAX_SLOTS))
        >> Geometry.SLOT_BITS;
  }

  private long timestampIn(int slot, int length) {
    return length < PlainFrame.HEADER_LENGTH
        ? 0
        : PlainFrame.timestamp(pair.inbound(), slot * geometry.slotSize());
  }

  private void deliverArrivals() {
    while (delivered < arrived && isOpen()) {
      int at = (int) delivered++ & (geometry.slots() - 1);
      int length = arrivedLengths[at];
      if (length < PlainFrame.HEADER_LENGTH || copyIfIntact(at)) {
        handler.onFrame(length < PlainFrame.HEADER_LENGTH ? pair.inbound() : copy, 0, length);
      } else {
        overruns.incrementAndGet();
      }
    }
  }

  /**
   * Copies an arrival, unless its slot has changed since. A slot that had changed even before shows
   * its next request early, which must not run again when its own completion comes.
   */
  private boolean copyIfIntact(int arrival) {
    ByteBuffer ring = pair.inbound();
    int slot = slotOf(arrivedImmediates[arrival]);
    int offset = slot * geometry.slotSize();
    int id = arrivedIds[arrival];
    long timestamp = arrivedTimestamps[arrival];
    if (used[slot] && ids[slot] == id && timestamps[slot] == timestamp) {
      return false;
    }
    VarHandle.acquireFence();
    copy.put(0, ring, offset, arrivedLengths[arrival]);
    VarHandle.acquireFence();
    if (PlainFrame.id(ring, offset) != id || PlainFrame.timestamp(ring, offset) != timestamp) {
      return false;
    }
    used[slot] = true;
    ids[slot] = id;
    timestamps[slot] = timestamp;
    return true;
  }

  private static int slotOf(int immediate) {
    return immediate & (Geometry.MAX_SLOTS - 1);
  }
}
