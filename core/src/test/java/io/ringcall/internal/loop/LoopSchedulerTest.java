package io.ringcall.internal.loop;

import static io.ringcall.contract.Ends.PATIENCE;
import static io.ringcall.contract.Ends.hold;
import static io.ringcall.contract.Ends.until;
import static java.util.concurrent.TimeUnit.HOURS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.ringcall.Idle;
import io.ringcall.Options;
import io.ringcall.client.Device;
import io.ringcall.contract.Logged;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import reactor.core.Disposable;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.NonBlocking;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;

/** The loop as a scheduler, on a clock that the test moves and that wraps on the way. */
class LoopSchedulerTest {
  private final AtomicLong clock = new AtomicLong(Long.MAX_VALUE - HOURS.toNanos(1) - 5);
  private final Device device = device(Options.builder().clock(clock::get));
  private final Scheduler scheduler = device.scheduler();
  private final List<Object> ran = new CopyOnWriteArrayList<>();

  @AfterEach
  void close() {
    device.close();
  }

  @Test
  void runsAWorkersTasksInOrderAndNeverInline() {
    Scheduler.Worker worker = scheduler.createWorker();
    worker.schedule(
        () -> {
          IntStream.range(1, 1000).forEach(i -> worker.schedule(() -> ran.add(i)));
          ran.add(0);
        });

    until(() -> ran.size() == 1000);
    assertThat(ran).isEqualTo(IntStream.range(0, 1000).boxed().toList());
  }

  @Test
  void runsDelayedTasksByDeadlineAndThenInTheOrderGiven() {
    List.of("3", "1a", "2", "1b", "4", "1c")
        .forEach(name -> scheduler.schedule(() -> ran.add(name), name.charAt(0) - '0', HOURS));
    scheduler.schedule(() -> ran.add("now"), -1, HOURS);
    scheduler.schedule(() -> ran.add("never"), Long.MAX_VALUE, HOURS);

    advance(0);
    assertThat(ran).containsExactly("now");
    advance(3);
    assertThat(ran).containsExactly("now", "1a", "1b", "1c", "2", "3");
    assertThat(scheduler.now(NANOSECONDS)).isEqualTo(clock.get());
  }

  @Test
  void repeatsAtAFixedRateUntilDisposed() {
    Disposable ticking = scheduler.schedulePeriodically(() -> ran.add("tick"), 1, 2, HOURS);

    advance(5);
    assertThat(ran).hasSize(3);
    ticking.dispose();
    advance(5);
    assertThat(ran).hasSize(3);
    assertThat(ticking.isDisposed()).isTrue();
  }

  @Test
  void disposingAWorkerCancelsOnlyItsOwnTasks() {
    Scheduler.Worker doomed = scheduler.createWorker();
    doomed.schedule(() -> ran.add("doomed"), 1, HOURS);
    doomed.schedulePeriodically(() -> ran.add("doomed"), 1, 1, HOURS);
    scheduler.createWorker().schedule(() -> ran.add("spared"), 1, HOURS);

    doomed.dispose();
    advance(1);
    assertThat(ran).containsExactly("spared");
    assertThatThrownBy(() -> doomed.schedule(() -> {}))
        .isInstanceOf(RejectedExecutionException.class);
  }

  @Test
  void logsATaskThatThrowsAndStopsRepeatingIt() {
    try (Logged log = new Logged()) {
      scheduler.schedulePeriodically(
          () -> {
            throw new OutOfMemoryError("only pretending");
          },
          1,
          1,
          HOURS);

      advance(3);
      assertThat(log.containing("only pretending")).hasSize(1);
    }
  }

  @Test
  void appliesReactorsScheduleHook() {
    Runnable task = () -> ran.add("task");
    Schedulers.onScheduleHook("test", given -> given == task ? () -> ran.add("hooked") : given);
    try {
      scheduler.schedule(task);
      scheduler.createWorker().schedule(task, 1, HOURS);
    } finally {
      Schedulers.resetOnScheduleHook("test");
    }

    advance(1);
    assertThat(ran).containsExactly("hooked", "hooked");
  }

  @Test
  void namesATaskThatHoldsTheLoopOnce() {
    class Hog implements Runnable {
      final CountDownLatch release = new CountDownLatch(1);

      @Override
      public void run() {
        hold(release);
      }
    }
    Hog hog = new Hog();
    try (Logged log = new Logged()) {
      scheduler.schedule(hog);
      assertThat(log.await("Hog has held")).contains("ringcall-local", "CountDownLatch");
      hog.release.countDown();
      advance(0);
      assertThat(log.containing("Hog has held")).hasSize(1);
    }
  }

  @ParameterizedTest
  @EnumSource(Idle.class)
  void sharesANamedLoopWhoseThreadEndsAfterItsLastUser(Idle idle) throws InterruptedException {
    CompletableFuture<Thread> started = new CompletableFuture<>();
    Runnable hook = () -> started.complete(Thread.currentThread());
    Options.Builder options = Options.builder().idle(idle).loop("mine").onLoopStart(hook);
    Device one = device(options);
    Device other = device(options);
    Thread thread = started.join();

    assertThat(thread).isInstanceOf(NonBlocking.class);
    assertThat(thread.getName()).isEqualTo("ringcall-local-mine");
    assertThat(threadOf(scheduler)).isNotSameAs(thread);
    one.close();
    assertThat(threadOf(other.scheduler())).isSameAs(thread);
    other.close();
    thread.join(PATIENCE.toMillis());
    assertThat(thread.isAlive()).isFalse();
    assertThatThrownBy(() -> other.scheduler().schedule(() -> {}))
        .isInstanceOf(RejectedExecutionException.class);
  }

  private static Device device(Options.Builder options) {
    return Device.at("local://nobody", options.build());
  }

  private static Thread threadOf(Scheduler scheduler) {
    return Mono.fromCallable(Thread::currentThread).subscribeOn(scheduler).block(PATIENCE);
  }

  /** Moves the clock, and returns when all that became due has run. */
  private void advance(long hours) {
    CountDownLatch reached = new CountDownLatch(1);
    scheduler.schedule(reached::countDown, HOURS.toNanos(hours) + 1, NANOSECONDS);
    threadOf(scheduler);
    clock.addAndGet(HOURS.toNanos(hours) + 1);
    hold(reached);
  }
}
