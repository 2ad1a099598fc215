package io.ringcall.server;

import io.ringcall.internal.buffer.BufferBudget;
import io.ringcall.internal.config.Option;
import io.ringcall.internal.config.Settings;
import io.ringcall.internal.flow.MemoryBudget;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;

/** What all of one server's connections share. Thread-safe. */
final class ServerResources {

  final Settings settings;
  final Function<? super Caller, Service> services;
  final List<ServerInterceptor> interceptors;
  final BlockingPool blockingPool;
  final MemoryBudget budget;
  final LargeResults largeResults;
  final BufferBudget bufferBudget;
  final AtomicLong overruns = new AtomicLong();

  ServerResources(
      Settings settings,
      Function<? super Caller, Service> services,
      List<ServerInterceptor> interceptors) {
    this.settings = settings;
    this.services = services;
    this.interceptors = interceptors;
    this.budget = new MemoryBudget(budgetOf(settings));
    this.largeResults = new LargeResults(budget);
    this.bufferBudget = new BufferBudget(settings.get(Option.BUFFER_BUDGET));
    this.blockingPool =
        new BlockingPool(BlockingThreads.of(settings), settings.get(Option.BLOCKING_QUEUE));
  }

  private static long budgetOf(Settings settings) {
    int maxMessage = settings.get(Option.MAX_MESSAGE);
    long budget = MemoryBudget.limitOf(settings);
    if (budget < maxMessage) {
      throw new IllegalArgumentException(
          "option message-budget cannot be %d: it must hold one message of max-message, %d"
              .formatted(budget, maxMessage));
    }
    return budget;
  }
}
