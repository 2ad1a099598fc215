package io.ringcall.cudaq;

import io.ringcall.internal.Log;
import io.ringcall.internal.Threads;
import io.ringcall.internal.config.Option;
import io.ringcall.internal.config.Settings;
import io.ringcall.internal.config.Values;
import io.ringcall.internal.cudaq.FlagDriver;
import io.ringcall.internal.loop.Activity;
import io.ringcall.internal.loop.Alarm;
import io.ringcall.internal.loop.EventLoop;
import io.ringcall.internal.loop.Loops;
import io.ringcall.internal.wire.Status;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import reactor.core.publisher.Mono;

/**
 * Launches a pool's workers and polls their flags. It has a loop of its own, since many servers'
 * loops may share the workers, and holds it until the last worker has stopped. Owned by that loop,
 * unless a method says not.
 */
final class WorkerLoop implements FlagDriver.Watcher {
  private static final AtomicInteger SERIALS = new AtomicInteger();
  private static final String CLOSED = "its workers have been closed";

  final CompletableFuture<Void> stopped = new CompletableFuture<>();

  private final WorkerRunner[] runners;
  private final long graceNanos;
  private final EventLoop loop;
  private final Alarm graceOver;

  private long calls;
  private int busy;
  private int unstopped;
  private boolean stopping;

  WorkerLoop(List<WorkerRunner> runners, Settings settings) {
    this.runners = runners.toArray(WorkerRunner[]::new);
    this.unstopped = runners.size();
    this.graceNanos = settings.nanos(Option.GRACE);
    FlagDriver driver = new FlagDriver();
    this.loop =
        Loops.acquire(
            settings.loopSpec("workers" + SERIALS.incrementAndGet(), 0), (made, thread) -> driver);
    this.graceOver = loop.newAlarm(this::abandonCalls);
    loop.post(() -> driver.watch(this));
  }

  /** Any thread. A call that is cancelled while it waits is never launched. */
  Mono<byte[]> call(WorkerQueue queue, byte[] arguments) {
    return Mono.create(
        sink -> {
          WorkerCall call = new WorkerCall(arguments, sink);
          sink.onCancel(
              () -> {
                call.cancelled = true;
                loop.post(() -> queue.waiting.remove(call));
              });
          if (!loop.post(() -> admit(queue, call))) {
            call.fail(Status.UNAVAILABLE, CLOSED);
          }
        });
  }

  /** Any thread. */
  void stop() {
    loop.post(this::beginStopping);
  }

  @Override
  public boolean isWaiting() {
    return busy > 0;
  }

  @Override
  public int poll() {
    int work = 0;
    for (int i = 0; busy > 0 && i < runners.length; i++) {
      WorkerRunner runner = runners[i];
      if (runner.isBusy() && runner.poll()) {
        work++;
        if (!runner.isBusy()) {
          busy--;
          onIdle(runner);
        }
      }
    }
    return work;
  }

  private void admit(WorkerQueue queue, WorkerCall call) {
    if (stopping) {
      call.fail(Status.UNAVAILABLE, CLOSED);
    } else if (!call.cancelled) {
      WorkerRunner idle = queue.firstIdle();
      if (idle == null) {
        call.sequence = calls++;
        queue.waiting.add(call);
      } else {
        launch(idle, call);
      }
    }
  }

  private void onIdle(WorkerRunner runner) {
    if (stopping) {
      stopOffTheLoop(runner);
      return;
    }
    for (WorkerCall next; !runner.isBusy() && (next = runner.takeOldest()) != null; ) {
      if (!next.cancelled) {
        launch(runner, next);
      }
    }
  }

  private void launch(WorkerRunner runner, WorkerCall call) {
    busy++;
    loop.activity().enter(Activity.Kind.HANDLER, runner.function);
    try {
      runner.launch(call);
    } finally {
      loop.activity().exit();
    }
  }

  private void beginStopping() {
    if (stopping) {
      return;
    }
    stopping = true;
    graceOver.setAfter(graceNanos);
    for (WorkerRunner runner : runners) {
      for (WorkerCall call; (call = runner.takeOldest()) != null; ) {
        call.fail(Status.UNAVAILABLE, CLOSED);
      }
      if (!runner.isBusy()) {
        stopOffTheLoop(runner);
      }
    }
    finishIfAllStopped();
  }

  // A thread for each, as freeing one worker's memory on a GPU may wait for another that stalls.
  private void stopOffTheLoop(WorkerRunner runner) {
    Thread thread =
        Threads.daemon(
            "ringcall-worker-stop",
            () -> {
              runner.stop();
              loop.post(this::onStopped);
            });
    thread.start();
  }

  private void onStopped() {
    unstopped--;
    finishIfAllStopped();
  }

  private void finishIfAllStopped() {
    if (unstopped == 0) {
      graceOver.cancel();
      loop.release();
      stopped.complete(null);
    }
  }

  private void abandonCalls() {
    for (WorkerRunner runner : runners) {
      if (runner.isBusy()) {
        String what =
            "%s was still running %s (grace) after its pool was closed"
                .formatted(runner, Values.format(graceNanos));
        Log.warn(what + "; it keeps its slot, and is stopped when it ends");
        runner.abandon(what);
      }
    }
  }
}
