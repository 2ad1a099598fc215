package io.ringcall.internal.shm;

import io.ringcall.internal.Log;
import io.ringcall.internal.Threads;
import io.ringcall.internal.loop.Driver;
import io.ringcall.internal.loop.EventLoop;
import io.ringcall.internal.loop.LoopLoan;
import java.util.Arrays;
import java.util.concurrent.TimeUnit;

/**
 * Polls the rings of one loop. Active links are polled every turn. The rest are parked on their
 * doorbells and looked at one at a time, so a turn costs the same however many there are.
 */
final class RingDriver implements Driver {
  private static final int REPOLLS_PER_TURN = 96;
  private static final int POLLS_PER_GLANCE = 4;
  private static final int TURNS_PER_CLOCK_READING = 16;
  private static final long SWEEP_NANOS = TimeUnit.MILLISECONDS.toNanos(1);
  private static final int IDLE_SWEEPS_BEFORE_PARKING = 8;
  // This many links cost next to nothing to poll, so a loop that is awake never parks them.
  private static final int LINKS_ALWAYS_POLLED = 4;

  // A constant, as loading the class when an error first comes would fail if the heap were full.
  private static final Class<InternalError> FAULT = InternalError.class;

  private final LoopLoan loan;
  private final Driver signals;

  // The active links, then the parked ones.
  private RingLink[] links = new RingLink[16];
  private int activeCount;
  private int count;

  private int turns;
  private int polls;
  private int glanceIndex;
  private long sweptNanos = System.nanoTime();
  private boolean justWoke;

  /** {@code signals} is what the loop sleeps on. A busy loop polls it once a sweep. */
  RingDriver(EventLoop loop, Driver signals) {
    this.loan = loop.loan();
    this.signals = signals;
  }

  Driver signals() {
    return signals;
  }

  @Override
  public int poll() {
    try {
      int work = justWoke || ++turns % TURNS_PER_CLOCK_READING == 0 ? lookAround() : 0;
      return work + pollLinks();
    } catch (InternalError fault) {
      failTruncatedLinks(fault);
      return 1;
    }
  }

  @Override
  public int repollsPerTurn() {
    return REPOLLS_PER_TURN / (1 + activeCount);
  }

  @Override
  public int repoll() {
    // Each look takes the line away from a peer that is halfway through writing it.
    Threads.pause();
    try {
      return pollLinks();
    } catch (InternalError fault) {
      failTruncatedLinks(fault);
      return 1;
    }
  }

  private int pollLinks() {
    if (activeCount < count && ++polls % POLLS_PER_GLANCE == 0) {
      glanceAtOneParkedLink();
    }
    int work = 0;
    for (int i = 0; i < activeCount; i++) {
      work += links[i].poll();
    }
    return work;
  }

  @Override
  public void await(long timeoutNanos) {
    if (parkAll()) {
      loan.offer();
      try {
        signals.await(timeoutNanos);
      } finally {
        loan.recall();
      }
    }
  }

  @Override
  public boolean lends() {
    return true;
  }

  /** Returns false if a link has work. */
  private boolean parkAll() {
    try {
      while (activeCount > 0) {
        if (!tryPark(activeCount - 1)) {
          return false;
        }
      }
      justWoke = true;
      return true;
    } catch (InternalError fault) {
      failTruncatedLinks(fault);
      return false;
    }
  }

  @Override
  public void wake() {
    signals.wake();
  }

  @Override
  public void close() {
    signals.close();
  }

  @Override
  public void abandon() {
    signals.abandon();
  }

  /** The JVM reports a fault in mapped memory late, so it can surface anywhere in the loop. */
  @Override
  public boolean absorb(Throwable error) {
    if (FAULT.isInstance(error)) {
      failTruncatedLinks(FAULT.cast(error));
      return true;
    }
    return false;
  }

  void add(RingLink link) {
    if (count == links.length) {
      links = Arrays.copyOf(links, 2 * count);
    }
    link.index = count;
    links[count++] = link;
    activate(link);
  }

  /** For a parked link. Safe during a poll, as no active link moves. */
  void activate(RingLink link) {
    swap(link.index, activeCount++);
  }

  /** Not during a poll. */
  @SuppressWarnings("NullAway") // Entries past the count are never read.
  void remove(RingLink link) {
    if (link.index < activeCount) {
      swap(link.index, --activeCount);
    }
    swap(link.index, --count);
    links[count] = null;
  }

  private int lookAround() {
    if (justWoke) {
      justWoke = false;
      return signals.poll();
    }
    // The system's clock, not the loop's: callers must be noticed while an injected clock stands
    // still.
    long now = System.nanoTime();
    if (now - sweptNanos < SWEEP_NANOS) {
      return 0;
    }
    sweptNanos = now;
    parkIdleLinks();
    return signals.poll();
  }

  // Checks one parked link a turn, as a busy loop reads the links' sockets only once a sweep.
  private void glanceAtOneParkedLink() {
    if (++glanceIndex < activeCount || glanceIndex >= count) {
      glanceIndex = activeCount;
    }
    RingLink link = links[glanceIndex];
    if (link.hasWork()) {
      link.wake();
    }
  }

  private void parkIdleLinks() {
    for (int i = activeCount - 1; i >= 0 && activeCount > LINKS_ALWAYS_POLLED; i--) {
      if (++links[i].idleSweeps > IDLE_SWEEPS_BEFORE_PARKING) {
        tryPark(i);
      }
    }
  }

  private boolean tryPark(int index) {
    boolean parked = links[index].tryPark();
    if (parked) {
      swap(index, --activeCount);
    }
    return parked;
  }

  private void failTruncatedLinks(InternalError fault) {
    boolean explained = false;
    for (int i = 0; i < count; i++) {
      explained |= links[i].failIfTruncated();
    }
    if (!explained) {
      Log.error("a shared-memory loop met a fault, and no ring is truncated; it carries on", fault);
    }
  }

  private void swap(int i, int j) {
    RingLink first = links[i];
    RingLink second = links[j];
    links[i] = second;
    second.index = i;
    links[j] = first;
    first.index = j;
  }
}
