package io.ringcall.internal.caller;

import io.ringcall.internal.loop.LoopLoan;
import java.util.concurrent.TimeUnit;

/**
 * Makes a call on the thread that is going to block for it, with that call's {@link LoopLoan}. The
 * device must have no other call, so the thread runs nobody else's code. Whatever is not a quick,
 * plain result is left to the loop's own thread.
 */
final class BorrowedTurn {
  /** Long enough for a sleeping service to wake. A slower answer hides the cost of being woken. */
  private static final long MAX_SPIN_NANOS = TimeUnit.MICROSECONDS.toNanos(100);

  private static final int POLLS_PER_CLOCK_READING = 64;

  private BorrowedTurn() {}

  /** Returns false, with nothing done, if the exchange must be submitted as usual. */
  static boolean trySubmit(Exchange<?, ?> exchange, long inheritedNanos) {
    Dispatcher dispatcher = exchange.route.dispatcher();
    LoopLoan loan = dispatcher.loop.loan();
    if (!loan.tryTake()) {
      return false;
    }
    boolean settled = false;
    try {
      if (!dispatcher.counters.isIdle()) {
        return false;
      }
      dispatcher.submit(exchange, inheritedNanos);
      settled = loan.flush() && awaitResult(exchange, loan) && dispatcher.counters.isIdle();
    } catch (InternalError fault) {
      // A fault in mapped memory is the driver's to explain.
      dispatcher.loop.post(
          () -> {
            throw fault;
          });
    } finally {
      loan.giveBack(settled);
    }
    return true;
  }

  private static boolean awaitResult(Exchange<?, ?> exchange, LoopLoan loan) {
    Connection connection = exchange.connection;
    long giveUpNanos = 0;
    for (int polls = 1; connection != null && connection.pollForResult(); polls++) {
      if (exchange.connection == null) {
        return true;
      }
      Thread.onSpinWait();
      if (polls == POLLS_PER_CLOCK_READING) {
        giveUpNanos = System.nanoTime() + MAX_SPIN_NANOS;
      } else if (polls % POLLS_PER_CLOCK_READING == 0
          && (loan.isRecalled() || System.nanoTime() - giveUpNanos > 0)) {
        break;
      }
    }
    return false;
  }
}
