package io.ringcall.server;

import io.ringcall.internal.config.Option;
import io.ringcall.internal.config.Settings;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;

/** What all of one server's connections share. Thread-safe. */
final class Resources {
  private static final long MAX_DEFAULT_BUDGET = 256L << 20;
  private static final int HEAP_SHARE = 8;
  private static final int CONNECTION_SHARE = 4;

  final Settings settings;
  final Function<? super Caller, Service> services;
  final List<ServerInterceptor> interceptors;
  final BlockingPool blockingPool;
  final Budget largeArguments;
  final AtomicLong overruns = new AtomicLong();

  /** Results that the link has not taken, and the requests that wait behind them. */
  final AtomicLong backlogBytes = new AtomicLong();

  private final long budget;

  Resources(
      Settings settings,
      Function<? super Caller, Service> services,
      List<ServerInterceptor> interceptors) {
    this.settings = settings;
    this.services = services;
    this.interceptors = interceptors;
    this.budget = budgetOf(settings);
    this.largeArguments = new Budget(budget);
    this.blockingPool =
        new BlockingPool(
            settings.get(Option.BLOCKING_THREADS), settings.get(Option.BLOCKING_QUEUE));
  }

  /** Whether a connection with this much unsent may start handlers, which would add to it. */
  boolean allowsMoreResults(long unsentBytes) {
    return unsentBytes == 0
        || (unsentBytes <= budget / CONNECTION_SHARE && backlogBytes.get() <= budget);
  }

  /** The hard limit, a quarter of which one connection always leaves to the others. */
  boolean hasBacklogRoom(long bytes, long connectionsOwn) {
    return backlogBytes.get() + bytes <= 2 * budget
        && connectionsOwn + bytes <= 2 * budget - budget / 2;
  }

  /** How many of a stream's items may be requested before the size of any is known. */
  long largestMessagesInBudget() {
    return budget / Math.max(1, settings.get(Option.MAX_MESSAGE));
  }

  String describeBacklog() {
    return "the service holds %d bytes that callers have not read, of at most %d (twice its message-budget), and three quarters of that for one caller"
        .formatted(backlogBytes.get(), 2 * budget);
  }

  private static long budgetOf(Settings settings) {
    int maxMessage = settings.get(Option.MAX_MESSAGE);
    long ofHeap = Math.min(Runtime.getRuntime().maxMemory() / HEAP_SHARE, MAX_DEFAULT_BUDGET);
    long budget = settings.find(Option.MESSAGE_BUDGET).orElse(Math.max(ofHeap, maxMessage));
    if (budget < maxMessage) {
      throw new IllegalArgumentException(
          "option message-budget cannot be %d: it must hold one message of max-message, %d"
              .formatted(budget, maxMessage));
    }
    return budget;
  }
}
