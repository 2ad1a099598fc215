package io.ringcall.internal.caller;

import io.ringcall.internal.config.Settings;
import io.ringcall.internal.flow.MemoryBudget;
import io.ringcall.internal.loop.Alarm;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Holds a dispatcher and its {@link Guests} together to the limits that it would have alone: its
 * slots, its waiting calls, its memory and its retries. Thread-safe.
 */
final class SharedLimits {
  private static final long STALL_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

  final MemoryBudget memory;
  final RetryBudget retries;

  private final IntSupplier callsOfBlockedGuests;

  // Both wrap.
  private final AtomicInteger callsAdmitted = new AtomicInteger();
  private final AtomicInteger callsRetired = new AtomicInteger();

  private final AtomicInteger slotsTaken = new AtomicInteger();

  /** Those that have found no slot. Freed slots go to them in turn, one each. */
  private final Queue<SlotShare> inLine = new ConcurrentLinkedQueue<>();

  SharedLimits(Settings settings, IntSupplier callsOfBlockedGuests) {
    this.callsOfBlockedGuests = callsOfBlockedGuests;
    this.memory = new MemoryBudget(MemoryBudget.limitOf(settings));
    this.retries = new RetryBudget(callsRetired::get, settings, System.nanoTime());
  }

  /** Counts a call in, unless the device has {@code limit} already. */
  boolean admit(int limit) {
    for (int admitted; (admitted = callsAdmitted.get()) - callsRetired.get() < limit; ) {
      if (callsAdmitted.compareAndSet(admitted, admitted + 1)) {
        return true;
      }
    }
    return false;
  }

  void retire() {
    callsRetired.incrementAndGet();
  }

  /** A call has left its slot, or has not used the one that was taken for it. */
  void freeSlot() {
    slotsTaken.decrementAndGet();
    handOut();
  }

  /** {@code onSlot} runs on the dispatcher's loop when its turn for a slot has come. */
  SlotShare newShare(Dispatcher dispatcher, Runnable onSlot) {
    return new SlotShare(dispatcher, onSlot);
  }

  private void handOut() {
    for (SlotShare first; (first = inLine.peek()) != null && takeSlotFor(first, 0); ) {
      if (!inLine.remove(first) || !first.dispatcher.loop.post(first::useGrant)) {
        slotsTaken.decrementAndGet();
      }
    }
  }

  // One that has lost its connections must not hold up the line: it takes its slot, and frees it.
  private boolean takeSlotFor(SlotShare share, int extraSlots) {
    int slots = share.dispatcher.counters.slots();
    for (int taken; (taken = slotsTaken.get()) < slots + extraSlots || slots == 0; ) {
      if (slotsTaken.compareAndSet(taken, taken + 1)) {
        return true;
      }
    }
    return false;
  }

  /** One dispatcher's way to the slots. Owned by its loop. */
  final class SlotShare {
    private final Dispatcher dispatcher;
    private final Runnable onSlot;
    private final Alarm stallCheck;

    private boolean waiting;
    private boolean granted;
    private boolean stallCheckDue;
    private int retiredBeforeStallCheck;

    private SlotShare(Dispatcher dispatcher, Runnable onSlot) {
      this.dispatcher = dispatcher;
      this.onSlot = onSlot;
      this.stallCheck = dispatcher.loop.newAlarm(this::checkForStall);
    }

    /** Sends a call if the device has a slot for it. Otherwise joins the line, and gives null. */
    @Nullable SendOutcome send(Exchange<?, ?> call, Connection on, long nowNanos) {
      if (!takeSlot()) {
        return null;
      }
      try {
        return on.send(call, nowNanos);
      } finally {
        if (call.connection == null) {
          freeSlot();
        }
      }
    }

    private boolean takeSlot() {
      if (granted) {
        granted = false;
        return true;
      }
      if (inLine.isEmpty() && takeSlotFor(this, 0)) {
        return true;
      }
      if (!waiting) {
        inLine.add(this);
        waiting = true;
      }
      if (!stallCheckDue) {
        stallCheckDue = true;
        retiredBeforeStallCheck = callsRetired.get();
        stallCheck.setAfter(STALL_NANOS);
      }
      // The last slot may have been freed just before this joined the line.
      handOut();
      return false;
    }

    // A loop that blocks reads no replies and so frees no slots, and it may be waiting for this
    // call.
    private void checkForStall() {
      stallCheckDue = false;
      if (callsRetired.get() == retiredBeforeStallCheck
          && takeSlotFor(this, callsOfBlockedGuests.getAsInt())) {
        useSlot();
      } else {
        // If a call still waits, this sets the alarm again.
        serve();
      }
    }

    // Sending runs the user's codecs.
    private void serve() {
      dispatcher.loop.workFor(dispatcher.settings.classLoader());
      onSlot.run();
    }

    private void useGrant() {
      waiting = false;
      useSlot();
    }

    private void useSlot() {
      granted = true;
      try {
        serve();
      } finally {
        if (granted) {
          granted = false;
          freeSlot();
        }
      }
    }
  }
}
