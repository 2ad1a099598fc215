package io.ringcall.server;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/** A server's counts on one loop. That loop alone writes them, so they need no atomic step. */
final class ServerCounters {
  private final AtomicLong requests = new AtomicLong();
  private final AtomicInteger running = new AtomicInteger();

  void countRequest() {
    requests.lazySet(requests.getPlain() + 1);
  }

  void addRunning(int change) {
    running.lazySet(running.getPlain() + change);
  }

  long requests() {
    return requests.get();
  }

  int running() {
    return running.get();
  }
}
