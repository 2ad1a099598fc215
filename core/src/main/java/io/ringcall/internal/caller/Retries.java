package io.ringcall.internal.caller;

import io.ringcall.DeviceCallException;
import io.ringcall.DeviceCallException.Reason;
import io.ringcall.DeviceFunction.Kind;
import io.ringcall.Dialect;
import io.ringcall.internal.config.Option;
import io.ringcall.internal.config.Settings;
import io.ringcall.internal.loop.DeadlineQueue;
import io.ringcall.internal.loop.EventLoop;
import io.ringcall.internal.payload.Payloads;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;

/**
 * Decides which calls are sent again, after a failure or beside a slow attempt, and holds them
 * until then. A call that may have run is one only if its function is idempotent. Owned by the
 * loop.
 */
final class Retries {
  private static final int DEFAULT_RETRIES = 2;
  private static final long FIRST_BACKOFF_NANOS = TimeUnit.MILLISECONDS.toNanos(25);
  private static final long MAX_BACKOFF_NANOS = TimeUnit.SECONDS.toNanos(1);
  private static final long NO_HEDGING = -1;

  private final Dispatcher dispatcher;
  private final EventLoop loop;
  private final RetryBudget budget;
  private final int maxRetries;

  /** Whether the user has asked for retries, and so accepts that one may change an outcome. */
  private final boolean askedFor;

  private final long hedgeAfterNanos;
  private final DeadlineQueue<Exchange<?, ?>> backingOff;
  private final DeadlineQueue<Exchange<?, ?>> unsentHedges;

  Retries(Dispatcher dispatcher) {
    Settings settings = dispatcher.settings;
    Optional<Integer> retries = settings.find(Option.RETRIES);
    this.dispatcher = dispatcher;
    this.loop = dispatcher.loop;
    this.budget =
        dispatcher.guests == null
            ? new RetryBudget(dispatcher.counters::callsRetired, settings, loop.nanoTime())
            : dispatcher.guests.limits.retries;
    this.maxRetries = retries.orElse(DEFAULT_RETRIES);
    this.askedFor = retries.isPresent();
    this.hedgeAfterNanos =
        settings.find(Option.HEDGE_AFTER).map(Duration::toNanos).orElse(NO_HEDGING);
    this.backingOff = new DeadlineQueue<>(loop, this::onBackedOff);
    this.unsentHedges = new DeadlineQueue<>(loop, hedge -> onHedgeDue((Hedge<?, ?>) hedge));
  }

  /**
   * Offers an exchange that has failed on a connection, and has been retired. Returns true if it is
   * counted in again, and its listener is to hear nothing yet.
   */
  boolean takes(Exchange<?, ?> exchange, Connection from, DeviceCallException error) {
    if (!mayRepeat(exchange, error) || dispatcher.isClosing()) {
      return false;
    }
    Attempts attempts;
    try {
      attempts = exchange.ownAttempts();
      attempts.tried.add(from.replica());
    } catch (OutOfMemoryError full) {
      // Nothing else knows of the exchange now, so it must get the error that it has.
      return false;
    }
    long now = loop.nanoTime();
    long leftNanos = exchange.deadlineNanos - now;
    long pauseNanos;
    if (attempts.hedge != null && attempts.hedge.takeOver()) {
      pauseNanos = leftNanos;
    } else {
      boolean elsewhere = dispatcher.balancer.hasUntriedRoomFor(exchange);
      pauseNanos = elsewhere ? 0 : backoffNanos(attempts.retries);
      if (attempts.retries >= maxRetries
          || !(elsewhere || mayRepeatOnTheSame(exchange, error))
          || pauseNanos >= leftNanos
          || !budget.trySpend(now)) {
        return false;
      }
      dispatcher.counters.countRetry();
    }
    attempts.retries++;
    attempts.mayHaveRun |= error.mayHaveRun();
    if (attempts.firstFailure == null) {
      attempts.firstFailure = error;
    }
    attempts.deadlineNanos = exchange.deadlineNanos;
    exchange.deadlineNanos = now + pauseNanos;
    dispatcher.readmit(exchange, backingOff);
    return true;
  }

  private boolean mayRepeat(Exchange<?, ?> exchange, DeviceCallException error) {
    boolean idempotent = exchange.function.isIdempotent();
    // Another replica may lack the state for whose sake a call has a key. And a plain service need
    // not be Ringcall's, so its handlers may give the statuses of refusals.
    boolean safeUnasked = !exchange.hasKey() && dispatcher.settings.dialect() == Dialect.NATIVE;
    return !exchange.hasEnded()
        && !(exchange instanceof Hedge)
        && Balancer.isFault(error)
        && error.reason() != Reason.TIMEOUT
        && (idempotent || !error.mayHaveRun())
        && (exchange.streams == null || !exchange.streams.hasRun())
        && (askedFor || idempotent || safeUnasked);
  }

  private boolean mayRepeatOnTheSame(Exchange<?, ?> exchange, DeviceCallException error) {
    boolean passing = error.reason() == Reason.OVERLOADED || error.reason() == Reason.UNAVAILABLE;
    return passing && (askedFor || exchange.function.isIdempotent());
  }

  private static long backoffNanos(int earlierRetries) {
    double nanos =
        Math.min(FIRST_BACKOFF_NANOS * Math.pow(2, earlierRetries), (double) MAX_BACKOFF_NANOS);
    return (long) (nanos * ThreadLocalRandom.current().nextDouble(0.5, 1.5));
  }

  private void onBackedOff(Exchange<?, ?> exchange) {
    backingOff.remove(exchange);
    exchange.deadlineNanos = exchange.ownAttempts().deadlineNanos;
    dispatcher.sendAgain(exchange);
  }

  // A hedge of a call that lends would leave the buffer with the loser after the result.
  void onSent(Exchange<?, ?> exchange, long nowNanos) {
    if (hedgeAfterNanos != NO_HEDGING
        && exchange.function.isIdempotent()
        && exchange.function.kind() == Kind.UNARY
        && exchange.attempts() == null
        && Payloads.buffersOf(exchange.function).isEmpty()) {
      Hedge<?, ?> hedge = Hedge.of(exchange);
      hedge.deadlineNanos = nowNanos + hedgeAfterNanos;
      unsentHedges.add(hedge);
    }
  }

  private void onHedgeDue(Hedge<?, ?> hedge) {
    unsentHedges.remove(hedge);
    Connection slow = hedge.original.connection;
    if (slow == null || hedge.hasEnded() || dispatcher.isClosing()) {
      return;
    }
    hedge.ownAttempts().tried.add(slow.replica());
    if (dispatcher.balancer.hasUntriedRoomFor(hedge) && budget.trySpend(loop.nanoTime())) {
      dispatcher.counters.countHedge();
      dispatcher.counters.admitAnyway(hedge);
      hedge.launch();
    }
  }

  /** Holds nothing more. Returns the exchanges that were backing off, for the caller to fail. */
  List<Exchange<?, ?>> clear() {
    unsentHedges.clear();
    return backingOff.clear();
  }
}
