package io.ringcall.server;

import java.util.LinkedHashSet;
import java.util.Set;

/** A plain connection's requests that wait for a turn. Its slots bound them. Owned by the loop. */
final class PlainBacklog {
  private final CallRunner runner;
  private final Set<Waiting> waiting = new LinkedHashSet<>(0);
  private final LoopQueue queue;

  PlainBacklog(CallRunner runner) {
    this.runner = runner;
    this.queue = new LoopQueue(runner, waiting, this::startOldest);
  }

  void accept(Request request, Responder responder, long nowNanos) {
    if (queue.isOpen(nowNanos)) {
      runner.start(request, responder);
      return;
    }
    Waiting call = new Waiting(request.detach(), responder);
    runner.add(call);
    waiting.add(call);
    queue.onQueued(call);
    queue.startSome();
  }

  private boolean startOldest() {
    if (waiting.isEmpty()) {
      return false;
    }
    Waiting oldest = waiting.iterator().next();
    waiting.remove(oldest);
    queue.onServed();
    runner.remove(oldest);
    runner.start(oldest.request, oldest.responder);
    runner.afterCall();
    return true;
  }

  private final class Waiting extends ServedCall {
    private final Request request;

    Waiting(Request request, Responder responder) {
      super(responder, request.deadlineNanos);
      this.request = request;
    }

    @Override
    boolean hasStarted() {
      return false;
    }

    @Override
    boolean outlivesCaller() {
      return runner.isFireAndForget(request.functionId);
    }

    @Override
    void abort(int status) {
      waiting.remove(this);
    }
  }
}
