package io.ringcall.cudaq;

import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * The calls that the same workers may take: those of one function and key. Each key has one, so
 * that a stalled key holds up no other. Owned by the pool's loop.
 */
final class WorkerQueue {
  final Queue<WorkerCall> waiting = new ArrayDeque<>();

  private final WorkerRunner[] runners;

  WorkerQueue(List<WorkerRunner> runners) {
    this.runners = runners.toArray(WorkerRunner[]::new);
    runners.forEach(runner -> runner.queues.add(this));
  }

  @Nullable WorkerRunner firstIdle() {
    for (WorkerRunner runner : runners) {
      if (!runner.isBusy()) {
        return runner;
      }
    }
    return null;
  }
}
