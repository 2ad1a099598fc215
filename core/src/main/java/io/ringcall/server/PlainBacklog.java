package io.ringcall.server;

import io.ringcall.internal.config.Option;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.function.BiConsumer;

/**
 * A plain connection's requests that wait for a turn. Its slots bound them. The server's {@code
 * timeout} is for a handler, so it runs from each one's start, and the wait has a bound of its own.
 * Owned by the loop.
 */
final class PlainBacklog {
  private final CallRunner runner;
  private final BiConsumer<Request, Responder> start;
  private final Set<WaitingRequest> waiting = new LinkedHashSet<>(0);
  private final LoopQueue queue;
  private final long timeoutNanos;
  private final long maxWaitNanos;

  PlainBacklog(CallRunner runner, BiConsumer<Request, Responder> start) {
    this.start = start;
    this.runner = runner;
    this.queue = new LoopQueue(runner, waiting, this::startOldest);
    this.timeoutNanos = runner.resources.settings.nanos(Option.TIMEOUT);
    this.maxWaitNanos = Math.max(timeoutNanos, runner.resources.settings.nanos(Option.LIVENESS));
  }

  void accept(Request request, Responder responder, long nowNanos) {
    if (queue.isOpen(nowNanos)) {
      start.accept(request, responder);
      return;
    }
    WaitingRequest call = new WaitingRequest(request.detach(), responder, nowNanos + maxWaitNanos);
    runner.add(call, Responder.State.WAITING);
    waiting.add(call);
    queue.onQueued(call);
    queue.startSome();
  }

  private boolean startOldest() {
    if (waiting.isEmpty()) {
      return false;
    }
    WaitingRequest oldest = waiting.iterator().next();
    waiting.remove(oldest);
    queue.onServed();
    runner.remove(oldest);
    oldest.request.deadlineNanos = runner.loop.nanoTime() + timeoutNanos;
    start.accept(oldest.request, oldest.responder);
    runner.afterCall();
    return true;
  }

  private final class WaitingRequest extends ServedCall {
    private final Request request;

    WaitingRequest(Request request, Responder responder, long startByNanos) {
      super(responder, startByNanos);
      this.request = request;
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
