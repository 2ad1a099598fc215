package io.ringcall.cli;

import io.ringcall.internal.Log;
import io.ringcall.internal.config.Values;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongConsumer;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;
import reactor.core.Disposable;
import reactor.core.scheduler.Scheduler;

/**
 * One timed run of checked calls. It is made from the device's loop, which owns all of its state,
 * so that no hand-over between threads is measured. The first failed or wrong reply ends it.
 *
 * <p>At a fixed rate a call's latency counts from when it was due, not from when it could be sent.
 * A stall is then charged to every call that it held up, and not only to those in flight.
 */
final class Load {
  /** A sleeping loop's timers are no finer than this, so the rest of a wait is spent polling. */
  private static final long TIMER_SLACK_NANOS = TimeUnit.MILLISECONDS.toNanos(2);

  private static final int SIGNIFICANT_DIGITS = 3;

  /**
   * How to call.
   *
   * @param callsPerSecond 0 for a closed loop, in which each reply starts the next call
   */
  record Traffic(Workload workload, int inFlight, double callsPerSecond) {
    boolean isPaced() {
      return callsPerSecond > 0;
    }
  }

  private final RemoteService remote;
  private final Traffic plan;
  private final long durationNanos;
  private final Histogram latencyNanos =
      new Histogram(TimeUnit.MINUTES.toNanos(1), SIGNIFICANT_DIGITS);
  private final CompletableFuture<Latencies> outcome = new CompletableFuture<>();

  /** Read by the thread that shows progress. */
  private final AtomicLong answered = new AtomicLong();

  private long startNanos;
  private long sent;
  private boolean napping;

  /** Looks for a call that is due, once in each turn of the loop. */
  private @Nullable Disposable watch;

  private Load(RemoteService remote, Traffic plan, Duration duration) {
    this.remote = remote;
    this.plan = plan;
    this.durationNanos = duration.toNanos();
    latencyNanos.setAutoResize(true);
  }

  /** Makes at least one call, and tells {@code progress} the count of replies each second. */
  static Latencies run(
      RemoteService remote, Traffic plan, Duration duration, LongConsumer progress) {
    Load load = new Load(remote, plan, duration);
    remote.device.scheduler().schedule(load::start);
    while (true) {
      try {
        return load.outcome.get(1, TimeUnit.SECONDS);
      } catch (TimeoutException stillRunning) {
        progress.accept(load.answered.get());
      } catch (ExecutionException e) {
        throw new CommandFailure(Log.describe(Objects.requireNonNullElse(e.getCause(), e)));
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new CommandFailure("the run was interrupted");
      }
    }
  }

  private void start() {
    // The loop completes the outcome, so this callback runs on the loop too.
    var unused = outcome.whenComplete((latencies, error) -> stopWatching());
    startNanos = System.nanoTime();
    sendDue();
  }

  private void sendDue() {
    while (!outcome.isDone() && sent - answered.getPlain() < plan.inFlight) {
      long now = elapsedNanos();
      long due = plan.isPaced() ? (long) (sent * 1e9 / plan.callsPerSecond) : now;
      if (due >= durationNanos && sent > 0) {
        finishIfAnswered(now);
        return;
      }
      if (due > now) {
        wakeUpIn(due - now);
        return;
      }
      if (now - due > remote.timeout.toNanos()) {
        fail(
            "calls are more than %s (timeout) behind the rate of %s a second; lower --rate, or raise --in-flight"
                .formatted(Values.format(remote.timeout.toNanos()), plan.callsPerSecond));
        return;
      }
      send(due);
    }
  }

  private void send(long dueNanos) {
    byte[] request = plan.workload.request(sent++);
    remote
        .device
        .call(plan.workload.function(), request)
        .single()
        .subscribe(reply -> onReply(request, reply, dueNanos), outcome::completeExceptionally);
  }

  private void onReply(byte[] request, byte[] reply, long dueNanos) {
    latencyNanos.recordValue(elapsedNanos() - dueNanos);
    if (!plan.workload.isRight(request, reply)) {
      fail(
          "%s at %s gave a wrong reply, of %d bytes, after %d right ones"
              .formatted(
                  plan.workload.function(), remote.device, reply.length, answered.getPlain()));
    }
    answered.setRelease(answered.getPlain() + 1);
    sendDue();
  }

  private void wakeUpIn(long nanos) {
    if (napping) {
      return;
    }
    Scheduler loop = remote.device.scheduler();
    if (nanos > TIMER_SLACK_NANOS) {
      napping = true;
      stopWatching();
      loop.schedule(this::wakeUp, nanos - TIMER_SLACK_NANOS, TimeUnit.NANOSECONDS);
    } else if (watch == null) {
      // A task that scheduled itself would run many times a turn, and keep replies waiting.
      watch = loop.schedulePeriodically(this::sendDue, 0, 0, TimeUnit.NANOSECONDS);
    }
  }

  private void wakeUp() {
    napping = false;
    sendDue();
  }

  private void stopWatching() {
    if (watch != null) {
      watch.dispose();
      watch = null;
    }
  }

  private void finishIfAnswered(long now) {
    if (answered.getPlain() == sent) {
      outcome.complete(new Latencies(latencyNanos, Math.max(now, durationNanos)));
    }
  }

  private void fail(String why) {
    outcome.completeExceptionally(new CommandFailure(why));
  }

  private long elapsedNanos() {
    return System.nanoTime() - startNanos;
  }
}
