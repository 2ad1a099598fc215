package io.ringcall.client;

import io.ringcall.Dialect;
import io.ringcall.internal.caller.Dispatcher;
import io.ringcall.internal.config.Option;
import io.ringcall.internal.flow.MemoryBudget;

/**
 * Books, in the device's budget, the results that one {@code callEach} has asked for and not yet
 * delivered. Until its first result, each may be the largest. Owned by the window's drainer.
 */
final class ResultsAhead {
  private static final long UNKNOWN_RESULTS_BYTES = Runtime.getRuntime().maxMemory() / 4;

  private final MemoryBudget budget;
  private final int functionId;
  private final int maxMessage;
  private boolean anyResult;
  private long bookedBytes;

  ResultsAhead(Dispatcher dispatcher, int functionId) {
    this.budget = dispatcher.budget;
    this.functionId = functionId;
    this.maxMessage = dispatcher.settings.get(Option.MAX_MESSAGE);
    // A plain result fits one slot.
    this.anyResult = dispatcher.settings.dialect() == Dialect.PLAIN;
  }

  void onResult() {
    anyResult = true;
  }

  /** How many of {@code wanted} more calls may start beside {@code started}. One always may. */
  int book(int wanted, int started) {
    int each = budget.resultSizes.of(functionId);
    if (each == 0 && !anyResult) {
      long largestThatFit = UNKNOWN_RESULTS_BYTES / Math.max(1, maxMessage);
      return (int) Math.min(wanted, Math.max(1, largestThatFit) - started);
    }
    setBooked((long) started * each);
    if (each == 0) {
      return wanted;
    }
    int count = (int) Math.min(wanted, Math.max(budget.resultsAhead.roomFor(each), 1L - started));
    setBooked((long) (started + Math.max(0, count)) * each);
    return count;
  }

  void close() {
    setBooked(0);
  }

  private void setBooked(long bytes) {
    budget.resultsAhead.add(bytes - bookedBytes);
    bookedBytes = bytes;
  }
}
