package io.ringcall.grpc;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import reactor.core.scheduler.Schedulers;

/**
 * Keeps the deadlines of a channel's calls that have no exchange yet, as they lack their request or
 * their credentials. Nearly all leave at once, so they share one sweep and have no timer each.
 * Thread-safe.
 */
final class UnsentCalls {
  private static final long SWEEP_MILLIS = 10;

  private final Set<GrpcClientCall<?, ?>> calls = ConcurrentHashMap.newKeySet();
  private final AtomicBoolean sweepIsDue = new AtomicBoolean();

  void add(GrpcClientCall<?, ?> call) {
    calls.add(call);
    sweepSoon();
  }

  void remove(GrpcClientCall<?, ?> call) {
    calls.remove(call);
  }

  private void sweepSoon() {
    if (!sweepIsDue.get() && sweepIsDue.compareAndSet(false, true)) {
      Schedulers.parallel().schedule(this::sweep, SWEEP_MILLIS, TimeUnit.MILLISECONDS);
    }
  }

  private void sweep() {
    sweepIsDue.set(false);
    calls.removeIf(GrpcClientCall::endIfLate);
    if (!calls.isEmpty()) {
      sweepSoon();
    }
  }
}
