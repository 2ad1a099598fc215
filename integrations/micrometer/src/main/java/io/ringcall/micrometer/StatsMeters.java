package io.ringcall.micrometer;

import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;

/**
 * Registers meters that read the stats {@code S} of a device or a server, which they keep alive.
 */
final class StatsMeters<S> {
  private static final double NANOS_PER_SECOND = 1e9;

  private final MeterRegistry registry;
  private final String prefix;
  private final Tags tags;
  private final Supplier<S> stats;
  private final List<Meter> meters = new ArrayList<>();

  StatsMeters(MeterRegistry registry, String prefix, Tags tags, Supplier<S> stats) {
    this.registry = registry;
    this.prefix = prefix;
    this.tags = tags;
    this.stats = stats;
  }

  StatsMeters<S> gauge(String name, String description, ToDoubleFunction<S> figure) {
    meters.add(
        Gauge.builder(prefix + name, stats, reading(figure))
            .description(description)
            .tags(tags)
            .register(registry));
    return this;
  }

  StatsMeters<S> counter(String name, String description, ToDoubleFunction<S> figure) {
    meters.add(counterOf(name, figure).description(description).register(registry));
    return this;
  }

  StatsMeters<S> loopBusyTime(Function<S, Duration> time) {
    meters.add(
        counterOf("loop.busy", now -> time.apply(now).toNanos() / NANOS_PER_SECOND)
            .description("The time that the event loop has worked, for all who share it")
            .baseUnit("seconds")
            .register(registry));
    return this;
  }

  List<Meter> meters() {
    return meters;
  }

  private FunctionCounter.Builder<Supplier<S>> counterOf(String name, ToDoubleFunction<S> figure) {
    return FunctionCounter.builder(prefix + name, stats, reading(figure)).tags(tags);
  }

  // Micrometer holds a meter's object weakly, and its function strongly.
  private ToDoubleFunction<Supplier<S>> reading(ToDoubleFunction<S> figure) {
    return weaklyHeld -> figure.applyAsDouble(stats.get());
  }
}
