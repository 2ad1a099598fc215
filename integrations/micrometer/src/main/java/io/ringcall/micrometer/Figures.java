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
import java.util.function.ToDoubleFunction;

/** Registers meters that read the stats {@code S} of an end {@code E}, which they hold weakly. */
final class Figures<E, S> {
  private static final double NANOS_PER_SECOND = 1e9;

  private final MeterRegistry registry;
  private final String prefix;
  private final Tags tags;
  private final E end;
  private final Function<E, S> stats;
  private final List<Meter> meters = new ArrayList<>();

  Figures(MeterRegistry registry, String prefix, Tags tags, E end, Function<E, S> stats) {
    this.registry = registry;
    this.prefix = prefix;
    this.tags = tags;
    this.end = end;
    this.stats = stats;
  }

  Figures<E, S> gauge(String name, String description, ToDoubleFunction<S> figure) {
    meters.add(
        Gauge.builder(prefix + name, end, reading(stats, figure))
            .description(description)
            .tags(tags)
            .register(registry));
    return this;
  }

  Figures<E, S> counter(String name, String description, ToDoubleFunction<S> figure) {
    meters.add(counterOf(name, figure).description(description).register(registry));
    return this;
  }

  Figures<E, S> loopBusyTime(Function<S, Duration> time) {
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

  private FunctionCounter.Builder<E> counterOf(String name, ToDoubleFunction<S> figure) {
    return FunctionCounter.builder(prefix + name, end, reading(stats, figure)).tags(tags);
  }

  private static <E, S> ToDoubleFunction<E> reading(
      Function<E, S> stats, ToDoubleFunction<S> figure) {
    return end -> figure.applyAsDouble(stats.apply(end));
  }
}
