package io.ringcall.server;

import io.ringcall.internal.flow.ClaimPool;
import io.ringcall.internal.flow.MemoryBudget;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Keeps the large results of a server's running handlers within its budget. A function that is
 * known for bulk results runs only as many calls at once as the budget could hold results. Any
 * other result that comes when there is no memory to encode it waits as the object that it is.
 * Thread-safe by a lock, which one-slot results never meet.
 */
final class LargeResults {
  private final long limit;
  private final Map<Integer, ClaimPool> runningByFunction = new ConcurrentHashMap<>();

  /** By identity: a cached result that many calls share takes its memory once. */
  private final IdentityHashMap<Object, Waiting> waiting = new IdentityHashMap<>();

  private long waitingBytes;

  LargeResults(MemoryBudget budget) {
    this.limit = budget.limit;
  }

  /** Claims room for one result of the function. Whoever answers the call releases it. */
  ClaimPool.Claim claimToRun(int functionId, int expectedBytes, Runnable onGranted) {
    return runningByFunction
        .computeIfAbsent(functionId, id -> new ClaimPool(limit))
        .claim(expectedBytes, onGranted);
  }

  /** Books a result that must wait, until {@link #release}. Returns false if it is too much. */
  synchronized boolean hold(Object result, int expectedBytes) {
    Waiting known = waiting.get(result);
    if (known == null) {
      if (waitingBytes + expectedBytes > limit) {
        return false;
      }
      known = new Waiting(expectedBytes);
      waiting.put(result, known);
      waitingBytes += expectedBytes;
    }
    known.calls++;
    return true;
  }

  synchronized void release(Object result) {
    Waiting known = waiting.get(result);
    if (known != null && --known.calls == 0) {
      waiting.remove(result);
      waitingBytes -= known.bytes;
    }
  }

  synchronized long waitingBytes() {
    return waitingBytes;
  }

  private static final class Waiting {
    final int bytes;
    int calls;

    Waiting(int bytes) {
      this.bytes = bytes;
    }
  }
}
