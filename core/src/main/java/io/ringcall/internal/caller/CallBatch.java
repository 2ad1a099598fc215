package io.ringcall.internal.caller;

import io.ringcall.internal.loop.EventLoop;
import java.util.ArrayDeque;
import java.util.Queue;

/**
 * The calls that a dispatcher's own loop makes in quick succession, which share one reading of the
 * clock. It is read after they were made, so no deadline is early. A turn's first call starts at
 * once, and the others before the turn's frames leave. Owned by the loop.
 */
final class CallBatch {
  /** Few enough that the service need not wait for them. */
  private static final int MAX_CALLS = 16;

  private final Dispatcher dispatcher;
  private final EventLoop loop;
  private final Runnable startBeforeFlush = this::startBeforeFlush;

  /** Until each starts, its {@code deadlineNanos} holds the time left to its handler. */
  private final Queue<Exchange<?, ?>> calls = new ArrayDeque<>(0);

  private long turnOfLastCall = -1;
  private boolean startDue;
  private boolean starting;

  CallBatch(Dispatcher dispatcher) {
    this.dispatcher = dispatcher;
    this.loop = dispatcher.loop;
  }

  void add(Exchange<?, ?> exchange, long inheritedNanos) {
    boolean follows = turnOfLastCall == loop.turnNumber() && loop.turn().isQuick();
    turnOfLastCall = loop.turnNumber();
    if (!follows && calls.isEmpty()) {
      long now = loop.nanoTime();
      exchange.setDeadlines(now, inheritedNanos);
      dispatcher.start(exchange, now);
      return;
    }
    exchange.deadlineNanos = inheritedNanos;
    calls.add(exchange);
    if (!startDue) {
      loop.beforeFlush(startBeforeFlush);
      startDue = true;
    }
    if (!follows || calls.size() >= MAX_CALLS) {
      startAll();
    }
  }

  /** Starting a call may run a subscriber, whose own calls then join the end. */
  void startAll() {
    if (starting) {
      return;
    }
    starting = true;
    try {
      while (!calls.isEmpty()) {
        long now = loop.nanoTime();
        for (int left = calls.size(); left > 0; left--) {
          Exchange<?, ?> next = calls.remove();
          next.setDeadlines(now, next.deadlineNanos);
          dispatcher.start(next, now);
        }
      }
    } finally {
      starting = false;
    }
  }

  private void startBeforeFlush() {
    try {
      loop.workFor(dispatcher.settings.classLoader());
      startAll();
    } finally {
      // Only an error leaves any.
      startDue = !calls.isEmpty();
      if (startDue) {
        loop.flushLater(startBeforeFlush);
      }
    }
  }
}
