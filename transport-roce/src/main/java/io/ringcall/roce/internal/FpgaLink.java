package io.ringcall.roce.internal;

import io.ringcall.internal.config.Settings;
import io.ringcall.internal.loop.EventLoop;
import io.ringcall.internal.wire.PlainFrame;
import io.ringcall.jni.internal.QueuePair.PairShape;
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
 * has been read. A device need not place a write's bytes in order, so no look at a slot shows that
 * it is whole: only completions do. An arrival is therefore copied, and runs only if a poll after
 * the copy finds that its slot has not been overwritten, and is not the next to be. Nothing that
 * the FPGA sends ends the link, since it could not make another.
 */
final class FpgaLink extends PlainLink {
  // Each frame uses up a posted receive, and with none left frames vanish without a trace.
  private static final int RECEIVES = 4096;
  private static final int REPOST_THRESHOLD = 64;

  /** Hears why the link ended. */
  Consumer<Throwable> onEnded = cause -> {};

  private final int replyLength;
  private final int mtu;
  private final AtomicLong overruns;
  private final Runnable deliverArrivals = this::deliverArrivals;

  // Arrivals not yet delivered, by their count modulo the slots.
  private final ByteBuffer copies;
  private final int[] arrivedSlots;
  private final int[] arrivedLengths;
  private long arrived;
  private long copiedBeforePoll;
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
    this.copies = ByteBuffer.allocateDirect(geometry.ringBytes()).order(ByteOrder.LITTLE_ENDIAN);
    this.arrivedSlots = new int[geometry.slots()];
    this.arrivedLengths = new int[geometry.slots()];
    this.used = new boolean[geometry.slots()];
    this.ids = new int[geometry.slots()];
    this.timestamps = new long[geometry.slots()];
    for (int i = 0; i < RECEIVES; i++) {
      addReceive(0, 0, 0);
    }
  }

  private static PairShape shape(Geometry geometry) {
    return shape(geometry, true, geometry.ringBytes(), RECEIVES);
  }

  @Override
  boolean needsFence() {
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
      loop.log()
          .warn(
              peer().address() + ": dropped a write that fits no slot",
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
    // After a loss, fewer arrivals than that come round to the oldest.
    if (delivered < arrived && arrivedSlots[placeOf(delivered)] == placeOf(slot + 1L)) {
      delivered++;
      overruns.incrementAndGet();
    }
    int at = placeOf(arrived++);
    arrivedSlots[at] = slot;
    arrivedLengths[at] = length;
    copies.put(at * geometry.slotSize(), pair.inbound(), slot * geometry.slotSize(), length);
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

  /** Runs when a poll has left nothing behind. What that poll brought must wait for the next. */
  private void deliverArrivals() {
    while (delivered < copiedBeforePoll && isOpen()) {
      int at = placeOf(delivered++);
      int length = arrivedLengths[at];
      if (length < PlainFrame.HEADER_LENGTH || isNewAndStillThere(at)) {
        handler.onFrame(copies, at * geometry.slotSize(), length);
      } else {
        overruns.incrementAndGet();
      }
    }
    copiedBeforePoll = arrived;
    if (delivered < arrived && isOpen()) {
      VarHandle.acquireFence();
      queues.whenDrained(deliverArrivals);
    }
  }

  /**
   * Lost frames leave no completions, so the slot's header must be the copy's still. A slot that
   * had changed even before the copy shows its next request early, which must not run again when
   * its own completion comes.
   */
  private boolean isNewAndStillThere(int arrival) {
    int slot = arrivedSlots[arrival];
    int id = PlainFrame.id(copies, arrival * geometry.slotSize());
    long timestamp = PlainFrame.timestamp(copies, arrival * geometry.slotSize());
    int offset = slot * geometry.slotSize();
    if ((used[slot] && ids[slot] == id && timestamps[slot] == timestamp)
        || PlainFrame.id(pair.inbound(), offset) != id
        || PlainFrame.timestamp(pair.inbound(), offset) != timestamp) {
      return false;
    }
    used[slot] = true;
    ids[slot] = id;
    timestamps[slot] = timestamp;
    return true;
  }

  private int placeOf(long count) {
    return (int) count & (geometry.slots() - 1);
  }

  private static int slotOf(int immediate) {
    return immediate & (Geometry.MAX_SLOTS - 1);
  }
}
