package io.ringcall.internal;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** The moment at which something has closed and freed all that it held. Thread-safe. */
public final class Closing {
  private static final Duration PATIENCE = Duration.ofSeconds(5);

  private final CompletableFuture<Void> closed = new CompletableFuture<>();

  public void complete() {
    closed.complete(null);
  }

  public Mono<Void> asMono() {
    return Mono.fromFuture(closed, true);
  }

  /** Waits a bounded time for that moment, unless this thread must not block. */
  public void awaitIfAllowed(Object what) {
    if (Schedulers.isInNonBlockingThread()) {
      return;
    }
    try {
      closed.get(PATIENCE.toNanos(), TimeUnit.NANOSECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } catch (ExecutionException | TimeoutException e) {
      Log.warn(
          "%s has not closed within %d s, as its loop is held up; it will when the loop is free"
              .formatted(what, PATIENCE.toSeconds()));
    }
  }
}
