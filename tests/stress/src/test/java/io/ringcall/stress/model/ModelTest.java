package io.ringcall.stress.model;

import static org.assertj.core.api.Assertions.assertThat;

import io.ringcall.DeviceCallException.Reason;
import io.ringcall.Dialect;
import io.ringcall.client.DeviceStats;
import io.ringcall.server.Server;
import io.ringcall.stress.model.Setting.Weather;
import io.ringcall.stress.rig.Logs;
import io.ringcall.stress.rig.MemoryLink;
import java.time.Duration;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.EdgeCasesMode;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.RandomDistribution;
import net.jqwik.api.Tuple;

/**
 * Drives a real device and real servers through random steps, mends what the steps broke, and holds
 * them to their promises. The seed fixes the steps; only the jitter of reconnection varies.
 */
class ModelTest {
  private static final Duration PAST_EVERY_STORMY_LIMIT = Duration.ofSeconds(5);

  @Property(seed = "1923", edgeCases = EdgeCasesMode.NONE)
  void everyCallEndsOnceWithItsOwnAnswerAndAllComesHome(
      @ForAll("settings") Setting setting,
      @ForAll("kinds") Set<Step.Kind> leftOut,
      @ForAll("steps") List<Step> steps) {
    try (Logs logs = new Logs()) {
      Run run = new Run(setting);
      steps.stream().filter(step -> !leftOut.contains(step.kind())).forEach(run::take);
      mend(run);
      assertThat(run.world.breaches).as("breaches of the protocol").isEmpty();
      assertThat(run.liveWatchers()).as("subscribers that are stuck").isEmpty();
      checkAllCameHome(run);
      if (setting.weather() != Weather.STORMY) {
        checkNothingFailedWithoutCause(run, logs);
      }
      close(run);
      run.watchers.forEach(Watcher::check);
      run.sources.forEach(Source::check);
      run.handlers.intakes.forEach(Intake::check);
      assertThat(run.handlers.jobs).as("jobs that ran twice").noneMatch(job -> job.runs > 1);
    }
  }

  /** Lets as little time pass as it can, so that no time-out covers for a call that is stuck. */
  private static void mend(Run run) {
    run.world.links().stream().filter(MemoryLink::isSevered).forEach(MemoryLink::cut);
    run.world.links().forEach(link -> link.setJammed(false));
    answerEverything(run);
    if (run.anyFrameLost) {
      // A subscriber's reaction, or the rest of a callEach, may follow a time-out.
      run.world.pass(PAST_EVERY_STORMY_LIMIT);
      answerEverything(run);
    }
    for (int i = 0; i < 30 && !run.deviceClosed && !run.device.stats().connected(); i++) {
      run.world.pass(Duration.ofMillis(50));
      answerEverything(run);
    }
    if (run.sources.stream().anyMatch(source -> source.job.hasBrokenSource())) {
      // A handler whose source has failed may hold results that nobody asks for, until liveness.
      assertThat(run.deviceClosed || run.liveWatchers().isEmpty()).as("all have ended").isTrue();
      run.world.pass(run.setting.liveness().plusMillis(1));
      answerEverything(run);
    }
    if (run.deviceClosed) {
      run.world.pass(PAST_EVERY_STORMY_LIMIT);
      answerEverything(run);
    }
  }

  private static void answerEverything(Run run) {
    int known;
    do {
      known = run.watchers.size();
      run.liveWatchers().forEach(watcher -> watcher.request(Long.MAX_VALUE));
      for (passAllItems(run); !run.handlers.running.isEmpty(); passAllItems(run)) {
        run.handlers.running.stream()
            .filter(handler -> !handler.awaitsItems())
            .findFirst()
            .orElseThrow(() -> new AssertionError("items are stuck: " + run.handlers.running))
            .reply();
      }
    } while (known < run.watchers.size());
  }

  /**
   * A handler that ends may free what another call needs to start, so this goes on until none does.
   */
  private static void passAllItems(Run run) {
    int known;
    do {
      known = run.handlers.intakes.size();
      run.liveIntakes().forEach(intake -> intake.request(Long.MAX_VALUE));
      run.sources.forEach(Source::feedAll);
      run.world.settle();
    } while (known < run.handlers.intakes.size() || run.sources.stream().anyMatch(Source::canFeed));
  }

  private static void checkAllCameHome(Run run) {
    DeviceStats stats = run.device.stats();
    assertThat(stats.freeSlots()).as("%s", stats).isEqualTo(stats.slots());
    assertThat(stats.waiting()).as("%s", stats).isZero();
    assertThat(stats.streams()).as("%s", stats).isZero();
    for (Server server : run.servers) {
      assertThat(server.stats().runningCalls()).as("%s", server.stats()).isZero();
      assertThat(server.stats().heldBytes()).as("%s", server.stats()).isZero();
    }
    for (Server replaced : run.servers.subList(run.setting.replicas(), run.servers.size())) {
      assertThat(replaced.onClose().toFuture()).as("the close of a replaced server").isDone();
    }
    if (!run.deviceClosed) {
      Watcher probe = run.probe();
      run.world.settle();
      assertThat(probe.hasCompleted()).as("a last call, with the error %s", probe.error).isTrue();
    }
  }

  private static void checkNothingFailedWithoutCause(Run run, Logs logs) {
    Set<Reason> causes = EnumSet.of(Reason.OVERLOADED, Reason.TOO_LARGE, Reason.HANDLER_FAILED);
    if (!run.setting.isNative()) {
      // It has no streams, and no goodbye.
      causes.add(Reason.PROTOCOL);
      if (run.setting.weather() == Weather.ROLLING) {
        return;
      }
    }
    for (Watcher watcher : run.watchers) {
      if (watcher.error != null) {
        assertThat(watcher.error.reason()).as("%s", watcher.error).isIn(causes);
      } else if (watcher.fireAndForget
          && watcher.hasCompleted()
          && !logs.mention("a fire-and-forget call failed")) {
        assertThat(watcher.jobs).as("forgotten jobs").allMatch(job -> job.runs == 1);
      }
    }
  }

  private static void close(Run run) {
    run.world.close(run.device);
    run.servers.forEach(run.world::close);
    assertThat(run.world.endsClean()).as("links, loops and alarms were let go").isTrue();
  }

  @Provide
  Arbitrary<Setting> settings() {
    return Combinators.combine(
            Arbitraries.of(Dialect.NATIVE, Dialect.PLAIN, Dialect.NATIVE),
            Arbitraries.of(Weather.class),
            Arbitraries.of(1, 2, 3, 8),
            Arbitraries.of(64, 256, 16384),
            Arbitraries.of(64, 2, 0),
            Arbitraries.of(1000, 4, 2, 1),
            Arbitraries.of(1, 2),
            Arbitraries.of(false, true))
        .as(Setting::new);
  }

  /** Without some kinds of step, a run goes deeper with the others. */
  @Provide
  Arbitrary<Set<Step.Kind>> kinds() {
    return Arbitraries.of(Step.Kind.class)
        .set()
        .ofMaxSize(12)
        .withSizeDistribution(RandomDistribution.uniform());
  }

  @Provide
  Arbitrary<List<Step>> steps() {
    Arbitrary<Step.Kind> kinds =
        Arbitraries.frequency(
            Arrays.stream(Step.Kind.values()).map(kind -> Tuple.of(kind.weight, kind)).toList());
    Arbitrary<Integer> numbers =
        Arbitraries.integers().between(0, 99).withDistribution(RandomDistribution.uniform());
    return Combinators.combine(kinds, numbers, numbers)
        .as(Step::new)
        .list()
        .ofMaxSize(200)
        .withSizeDistribution(RandomDistribution.uniform());
  }
}
