package io.ringcall.micrometer;

import io.micrometer.common.KeyValues;
import io.micrometer.core.instrument.Clock;
import io.micrometer.core.instrument.LongTaskTimer;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tag;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationFilter;
import io.micrometer.observation.ObservationRegistry;
import io.ringcall.DeviceFunction.Kind;
import java.util.Map;
import java.util.Optional;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import reactor.core.scheduler.Schedulers;

/**
 * The timers that an observation of a successful call would end in, by function, for as long as
 * that is all that the registry would do with it. Thread-safe.
 */
final class CallTimers {
  /** A listener cannot be taken back, so each meter registry gets only one. */
  private static final Runnable PROBE = Thread::onSpinWait;

  private static final Map<MeterRegistry, AtomicInteger> REMOVALS = new WeakHashMap<>();

  private final ObservationRegistry registry;
  private final MetersOnly.Contents contents;
  private final String name;
  private final KeyValues ownTags;
  private volatile FoundMeters known;

  /** What was found when the registry had {@code size} parts. */
  private record FoundMeters(
      int size, @Nullable MetersOnly only, Map<String, FunctionMeters> byFunction) {}

  CallTimers(ObservationRegistry registry, String name, KeyValues ownTags) {
    this.registry = registry;
    this.contents = MetersOnly.Contents.of(registry);
    this.name = name;
    this.ownTags = ownTags;
    this.known = look();
  }

  /** Returns null if the call needs an observation. */
  @Nullable FunctionMeters find(String function, Kind kind) {
    FoundMeters now = known;
    if (now.size != contents.size()) {
      now = look();
      known = now;
    }
    // Automatic propagation opens the observation's scope at every step.
    if (now.only == null || mayPropagateContext()) {
      return null;
    }
    FunctionMeters meters = now.byFunction.get(function);
    if (meters == null || meters.kind != kind || meters.isStale()) {
      meters = new FunctionMeters(now.only, function, kind);
      now.byFunction.put(function, meters);
    }
    return meters;
  }

  // Reactor 3.7 has no way to ask, but automatic propagation wraps every task that is scheduled.
  @SuppressWarnings("ReferenceEquality")
  private static boolean mayPropagateContext() {
    return Schedulers.onSchedule(PROBE) != PROBE;
  }

  private FoundMeters look() {
    return new FoundMeters(contents.size(), MetersOnly.of(contents), new ConcurrentHashMap<>());
  }

  private static AtomicInteger removalsFrom(MeterRegistry meters) {
    synchronized (REMOVALS) {
      return REMOVALS.computeIfAbsent(
          meters,
          first -> {
            AtomicInteger removals = new AtomicInteger();
            first.config().onMeterRemoved(meter -> removals.incrementAndGet());
            return removals;
          });
    }
  }

  /** The meters of one function. Each is registered when an observation would register it. */
  final class FunctionMeters {
    final Clock clock;
    final Kind kind;

    private final MetersOnly only;
    private final KeyValues tags;
    private final boolean enabled;
    private final AtomicInteger removals;
    private final int removalsBefore;
    private final @Nullable LongTaskTimer active;
    private volatile @Nullable Timer successes;

    private FunctionMeters(MetersOnly only, String function, Kind kind) {
      this.only = only;
      this.kind = kind;
      this.clock = only.meters().config().clock();
      this.tags = CallAttributes.tags(function, kind, Optional.empty()).and(ownTags);
      this.enabled = !Observation.createNotStarted(name, registry).isNoop();
      this.removals = removalsFrom(only.meters());
      this.removalsBefore = removals.get();
      this.active =
          enabled && only.timesActive()
              ? only.meters().more().longTaskTimer(name + ".active", toTags(tags))
              : null;
    }

    LongTaskTimer.@Nullable Sample startActive() {
      return active == null ? null : active.start();
    }

    void recordSuccess(long startNanos) {
      if (enabled) {
        long tookNanos = clock.monotonicTime() - startNanos;
        Timer timer = successes;
        (timer == null ? registerSuccesses() : timer).record(tookNanos, TimeUnit.NANOSECONDS);
      }
    }

    private Timer registerSuccesses() {
      Observation.Context context = new Observation.Context();
      context.setName(name);
      context.addLowCardinalityKeyValues(tags.and("outcome", ObservedCall.SUCCESS));
      for (ObservationFilter filter : only.filters()) {
        context = filter.map(context);
      }
      Timer timer =
          only.meters()
              .timer(name, toTags(context.getLowCardinalityKeyValues().and("error", "none")));
      successes = timer;
      return timer;
    }

    private boolean isStale() {
      return removals.get() != removalsBefore;
    }

    // Not Tags, which would choose overloads that Micrometer 1.15 lacks.
    private static Iterable<Tag> toTags(KeyValues values) {
      return Tags.of(
          values.stream().map(value -> Tag.of(value.getKey(), value.getValue())).toList());
    }
  }
}
