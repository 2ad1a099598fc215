package io.ringcall.cudaq;

import io.ringcall.Dialect;
import io.ringcall.Options;
import io.ringcall.internal.config.Option;
import io.ringcall.internal.config.Settings;
import io.ringcall.internal.transport.Transports;
import io.ringcall.server.Service;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/**
 * Serves {@link Worker}s, from a loop of its own. A request goes to the first idle worker that has
 * its function and takes its first argument. If all such are busy it waits, in order, and keeps its
 * caller's slot meanwhile. Thread-safe.
 *
 * <pre>{@code
 * try (WorkerPool pool = WorkerPool.start(workers);
 *     Server server = Server.bind("tcp://10.0.0.2:7000", pool.service()).block()) {
 *   server.onClose().block();
 * }
 * }</pre>
 */
public final class WorkerPool implements AutoCloseable {
  private final WorkerLoop loop;
  private final Service service;
  private final Duration grace;

  private WorkerPool(List<WorkerRunner> runners, Settings settings) {
    Service.Builder builder = Service.builder();
    for (WorkerRoutes routes : WorkerRoutes.of(runners)) {
      builder.handle(routes.function, arguments -> call(routes, arguments));
    }
    this.service = builder.build();
    this.grace = settings.get(Option.GRACE);
    runners.forEach(WorkerRunner::start);
    this.loop = new WorkerLoop(runners, settings);
  }

  /** As {@link #start(List, Options)}, with the default options. */
  public static WorkerPool start(List<? extends Worker> workers) {
    return start(workers, Options.defaults());
  }

  /**
   * Starts each worker, on this thread. If that fails, all of them are stopped.
   *
   * @param options {@code slot-size} bounds a request and a response, and is 2048 by default;
   *     {@code grace} bounds {@link #close}; {@code idle} says how the loop waits for a flag
   * @throws IllegalArgumentException naming a worker whose function or key is not valid
   */
  public static WorkerPool start(List<? extends Worker> workers, Options options) {
    Settings settings = settingsOf(options);
    Set<Worker> seen = Collections.newSetFromMap(new IdentityHashMap<>());
    List<WorkerRunner> runners = new ArrayList<>();
    for (Worker worker : workers) {
      if (!seen.add(worker)) {
        throw new IllegalArgumentException(
            "a worker of %s is listed twice, and has one slot: make another"
                .formatted(worker.function()));
      }
      runners.add(new WorkerRunner(worker, runners.size(), settings.slotSize(Dialect.NATIVE)));
    }
    try {
      return new WorkerPool(runners, settings);
    } catch (RuntimeException | Error e) {
      runners.forEach(WorkerRunner::stop);
      throw e;
    }
  }

  /**
   * The workers' functions, which take and give bytes, so that a caller may use any types of the
   * same layout. Several servers may share it, and a {@link Service.Builder} may add it to others.
   */
  public Service service() {
    return service;
  }

  /**
   * Completes once every worker has stopped, which a stalled one may put off past {@link #close}.
   */
  public Mono<Void> onClose() {
    return Mono.fromFuture(loop.stopped, true);
  }

  /**
   * Refuses the calls that have not been launched, as not run, and stops each worker when it ends.
   * It waits for that, for up to {@code grace}, unless this thread must not block. A worker that is
   * still running then fails its call, and keeps its slot until it ends.
   */
  @Override
  public void close() {
    loop.stop();
    if (!Schedulers.isInNonBlockingThread()) {
      loop.stopped.copy().completeOnTimeout(null, grace.toNanos(), TimeUnit.NANOSECONDS).join();
    }
  }

  private Mono<byte[]> call(WorkerRoutes routes, byte[] arguments) {
    return loop.call(routes.queueFor(arguments), arguments);
  }

  // The rest is left out, so that a server's options will do, those of TLS included.
  private static Settings settingsOf(Options options) {
    Options.Builder own = Options.builder();
    for (Option<?> option : List.of(Option.SLOT_SIZE, Option.GRACE, Option.IDLE)) {
      String text = options.asMap().get(option.name());
      if (text != null) {
        own.set(option.name(), text);
      }
    }
    options.onLoopStart().ifPresent(own::onLoopStart);
    return Settings.forDevice(Transports.locate("local://workers"), own.build());
  }
}
