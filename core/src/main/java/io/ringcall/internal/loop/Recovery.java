package io.ringcall.internal.loop;

import io.ringcall.internal.Heap;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * What a loop does about whatever is thrown at it. Owned by the loop, except that any thread may
 * add and remove a tenant.
 */
public final class Recovery {
  private static final long MAX_BROKEN_NANOS = TimeUnit.SECONDS.toNanos(10);
  private static final long BROKEN_PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(1);

  private final EventLoop loop;
  private final Set<Tenant> tenants = Collections.synchronizedSet(new LinkedHashSet<>());

  private @Nullable Throwable unrepaired;
  private boolean driverFailing;
  private long driverFailedNanos;
  private @Nullable Throwable fatal;

  Recovery(EventLoop loop) {
    this.loop = loop;
    Heap.prepare();
  }

  public void add(Tenant tenant) {
    tenants.add(tenant);
  }

  public void remove(Tenant tenant) {
    tenants.remove(tenant);
  }

  /** Takes what no other code could deal with. It never throws. */
  public void onFailure(String what, Throwable error) {
    if (Heap.isExhausted(error)) {
      unrepaired = error;
      Heap.awaitRoomAfter(error);
    }
    try {
      loop.log().error(loop.name() + ": " + what + "; the loop carries on", error);
    } catch (Throwable notEvenThat) {
      // There is nowhere left to tell, and the loop matters more.
    }
  }

  /** A driver may lack something that comes back, so it is given up only after a long while. */
  void onDriverFailure(String what, Throwable error) {
    onFailure(what, error);
    if (Heap.isExhausted(error)) {
      return;
    }
    if (!driverFailing) {
      driverFailing = true;
      driverFailedNanos = loop.nanoTime();
    } else if (loop.nanoTime() - driverFailedNanos < MAX_BROKEN_NANOS) {
      LockSupport.parkNanos(BROKEN_PAUSE_NANOS);
    } else {
      giveUp(error);
    }
  }

  void giveUp(Throwable cause) {
    fatal = cause;
  }

  void onDriverWorked() {
    driverFailing = false;
  }

  /** Why the loop cannot go on, or null. */
  @Nullable Throwable fatal() {
    return fatal;
  }

  boolean needsRepair() {
    return unrepaired != null;
  }

  /** Between turns. If memory runs out again, a repair is due again. */
  void repair() {
    Throwable cause = unrepaired;
    unrepaired = null;
    if (cause != null) {
      for (Tenant tenant : newestFirst()) {
        loop.runGuarded(() -> tenant.onMemoryRanOut(cause));
      }
    }
  }

  void evictAll(Throwable cause) {
    evict(newestFirst(), cause);
  }

  /** For an end that is no failure: a device closes its connections before they can report one. */
  void dismissAll(Throwable cause) {
    evict(new ArrayList<>(tenants), cause);
  }

  private void evict(List<Tenant> inOrder, Throwable cause) {
    for (Tenant tenant : inOrder) {
      if (tenants.remove(tenant)) {
        loop.runGuarded(() -> tenant.onLoopLost(cause));
      }
    }
  }

  private List<Tenant> newestFirst() {
    List<Tenant> all = new ArrayList<>(tenants);
    Collections.reverse(all);
    return all;
  }
}
