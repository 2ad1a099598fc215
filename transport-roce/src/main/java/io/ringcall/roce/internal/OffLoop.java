package io.ringcall.roce.internal;

import io.ringcall.internal.loop.EventLoop;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import reactor.core.scheduler.Schedulers;

/** Runs the steps of a set-up that may block: loading, reading devices, finding a neighbour. */
final class OffLoop {
  private OffLoop() {}

  /** Tells one of the two on the loop, which it keeps alive until then. */
  static <T> void run(
      EventLoop loop, Callable<T> work, Consumer<T> onResult, Consumer<Throwable> onFailure) {
    if (!loop.retain()) {
      return;
    }
    Consumer<Runnable> tell =
        outcome ->
            loop.post(
                () -> {
                  try {
                    outcome.run();
                  } finally {
                    loop.release();
                  }
                });
    Runnable task =
        () -> {
          try {
            T result = work.call();
            tell.accept(() -> onResult.accept(result));
          } catch (Exception | Error e) {
            tell.accept(() -> onFailure.accept(e));
          }
        };
    try {
      Schedulers.boundedElastic().schedule(task);
    } catch (RuntimeException rejected) {
      tell.accept(() -> onFailure.accept(rejected));
    }
  }
}
