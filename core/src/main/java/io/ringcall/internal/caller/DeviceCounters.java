package io.ringcall.internal.caller;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Admits a device's calls, and counts for its statistics. One number covers every call from its
 * subscription until its slot is free. Those beyond the slots must be waiting, even before the loop
 * has seen them, and the loop counts those that wait for any other reason.
 */
public final class DeviceCounters {
  // The values of Exchange.countedAs.
  private static final byte NOT_WAITING = 0;
  private static final byte CALL_WITHOUT_SLOT = 1;
  private static final byte OTHER_WAITER = 2;

  private final int slotsAsked;
  private final int slotsUsed;
  private final int maxWaiting;
  private final @Nullable SharedLimits limits;
  // Both wrap. They are apart so that the loop, which alone retires, needs no atomic instruction.
  private final AtomicInteger callsAdmitted = new AtomicInteger();
  private final AtomicInteger callsRetired = new AtomicInteger();
  private final AtomicInteger streams = new AtomicInteger();
  private final AtomicLong staleReplies = new AtomicLong();
  private final AtomicLong reconnections = new AtomicLong();

  // Written by the loop alone.
  private final AtomicIntegerArray waiters = new AtomicIntegerArray(OTHER_WAITER + 1);
  private final AtomicLong retries = new AtomicLong();
  private final AtomicLong hedges = new AtomicLong();
  private volatile int slots;
  private volatile int callLimit;
  private volatile boolean connected;
  private volatile String transport;

  DeviceCounters(
      int slotsAsked,
      int slotsUsed,
      int maxWaiting,
      String transport,
      @Nullable SharedLimits limits) {
    this.limits = limits;
    this.slotsAsked = slotsAsked;
    this.slotsUsed = slotsUsed;
    this.maxWaiting = maxWaiting;
    this.transport = transport;
    // Until the first attempt has ended, a ring's worth of calls is not held against the limit.
    this.callLimit = slotsAsked + maxWaiting;
  }

  /** Counts an exchange in, from any thread. Returns false if too many calls wait. */
  boolean admit(Exchange<?, ?> exchange) {
    if (exchange.isStream()) {
      streams.incrementAndGet();
      return true;
    }
    int limit = exchange.route.selfLimited() ? Integer.MAX_VALUE : callLimit;
    if (limits != null) {
      if (!limits.admit(limit)) {
        return false;
      }
      limit = Integer.MAX_VALUE;
    }
    for (int admitted; (admitted = callsAdmitted.get()) - callsRetired.get() < limit; ) {
      if (callsAdmitted.compareAndSet(admitted, admitted + 1)) {
        return true;
      }
    }
    return false;
  }

  /** Counts a retry or a hedge in, whatever waits: its call has been admitted already. */
  void admitAnyway(Exchange<?, ?> exchange) {
    (exchange.isStream() ? streams : callsAdmitted).incrementAndGet();
    if (limits != null && !exchange.isStream()) {
      limits.admit(Integer.MAX_VALUE);
    }
  }

  void onQueued(Exchange<?, ?> exchange) {
    countAs(exchange, exchange.isStream() ? OTHER_WAITER : CALL_WITHOUT_SLOT);
  }

  /** The exchange holds a slot, and may yet wait there for the service to set memory aside. */
  void onSent(Exchange<?, ?> exchange, boolean waitsForMemory) {
    countAs(exchange, waitsForMemory ? OTHER_WAITER : NOT_WAITING);
  }

  private void countAs(Exchange<?, ?> exchange, byte kind) {
    byte before = exchange.countedAs;
    if (before != kind) {
      exchange.countedAs = kind;
      waiters.setRelease(before, waiters.getPlain(before) - 1);
      waiters.setRelease(kind, waiters.getPlain(kind) + 1);
    }
  }

  /** Takes back the admission of an exchange that never reached the loop. Any thread. */
  void withdraw(Exchange<?, ?> exchange) {
    (exchange.isStream() ? streams : callsAdmitted).decrementAndGet();
    if (limits != null && !exchange.isStream()) {
      limits.retire();
    }
  }

  /** Counts an admitted exchange out, exactly once, on the loop. */
  void retire(Exchange<?, ?> exchange) {
    countAs(exchange, NOT_WAITING);
    if (exchange.isStream()) {
      streams.decrementAndGet();
    } else {
      if (limits != null) {
        limits.retire();
      }
      callsRetired.setRelease(callsRetired.getPlain() + 1);
    }
  }

  /** The count wraps round. */
  int callsRetired() {
    return callsRetired.get();
  }

  boolean isIdle() {
    return calls() == 0 && streams.get() == 0;
  }

  int calls() {
    while (true) {
      int retired = callsRetired.get();
      int calls = callsAdmitted.get() - retired;
      if (callsRetired.get() == retired) {
        return calls;
      }
    }
  }

  /** The slots of all open connections, or 0. */
  public int slots() {
    return slots;
  }

  boolean isConnected() {
    return connected;
  }

  void setSlots(int open, boolean anyTakesCalls) {
    slots = open;
    // A call that finds only a spare slot free waits, and is not held against max-waiting.
    callLimit = (int) ((long) open * slotsAsked / slotsUsed) + maxWaiting;
    connected = anyTakesCalls;
  }

  void setTransport(String scheme) {
    transport = scheme;
  }

  void countStaleReply() {
    staleReplies.incrementAndGet();
  }

  void countRetry() {
    retries.incrementAndGet();
  }

  void countHedge() {
    hedges.incrementAndGet();
  }

  void countReconnection() {
    reconnections.incrementAndGet();
  }

  /** The figures of one moment. */
  public record Snapshot(
      boolean connected,
      String transport,
      int slots,
      int freeSlots,
      int waiting,
      int streams,
      long staleReplies,
      long reconnections,
      long retries,
      long hedges) {
    Snapshot plus(Snapshot other) {
      return new Snapshot(
          connected || other.connected,
          transport,
          slots + other.slots,
          freeSlots + other.freeSlots,
          waiting + other.waiting,
          streams + other.streams,
          staleReplies + other.staleReplies,
          reconnections + other.reconnections,
          retries + other.retries,
          hedges + other.hedges);
    }

    /** A guest's calls take these same slots, and its connections only copy these. */
    Snapshot withGuest(Snapshot guest) {
      int leased = guest.slots - guest.freeSlots;
      int taken = Math.min(leased, freeSlots);
      return new Snapshot(
          connected || guest.connected,
          transport,
          slots,
          freeSlots - taken,
          waiting + guest.waiting + leased - taken,
          streams,
          staleReplies + guest.staleReplies,
          reconnections,
          retries + guest.retries,
          hedges + guest.hedges);
    }
  }

  /** Any thread. */
  public Snapshot snapshot() {
    int open = slots;
    int admitted = calls();
    int leased = Math.min(Math.max(admitted - waiters.get(CALL_WITHOUT_SLOT), 0), open);
    int shown = open == 0 ? slotsAsked : open;
    return new Snapshot(
        connected,
        transport,
        shown,
        shown - leased,
        admitted - leased + waiters.get(OTHER_WAITER),
        streams.get(),
        staleReplies.get(),
        reconnections.get(),
        retries.get(),
        hedges.get());
  }
}
