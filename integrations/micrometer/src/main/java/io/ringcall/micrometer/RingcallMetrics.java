package io.ringcall.micrometer;

import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.MeterBinder;
import io.ringcall.client.Device;
import io.ringcall.client.DeviceStats;
import io.ringcall.server.Server;
import io.ringcall.server.ServerStats;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Function;

/**
 * Gauges and counters for a device or a server. They read its {@code stats()} when the registry
 * asks, and so cost a call nothing. They hold on to it until {@link #close}. For latency, see
 * {@link RingcallObservations}. Thread-safe.
 */
public final class RingcallMetrics implements MeterBinder, AutoCloseable {
  private final Function<MeterRegistry, List<Meter>> register;
  private final Queue<Runnable> removals = new ConcurrentLinkedQueue<>();

  private RingcallMetrics(Function<MeterRegistry, List<Meter>> register) {
    this.register = register;
  }

  /**
   * The meters {@code ringcall.client.*}.
   *
   * @param name the value of the {@code device} tag
   */
  public static RingcallMetrics forDevice(Device device, String name) {
    Objects.requireNonNull(device, "device");
    Tags tags = Tags.of("device", name);
    return new RingcallMetrics(
        registry ->
            new StatsMeters<>(registry, "ringcall.client.", tags, device::stats)
                .gauge(
                    "connected", "1 while some connection takes calls", s -> s.connected() ? 1 : 0)
                .gauge("slots.limit", "The calls that may be in flight", DeviceStats::slots)
                .gauge("slots.used", "The slots that calls hold", s -> s.slots() - s.freeSlots())
                .gauge(
                    "waiting",
                    "The calls that wait for a slot or a connection",
                    DeviceStats::waiting)
                .gauge("streams", "The open streams", DeviceStats::streams)
                .counter(
                    "replies.stale",
                    "Replies that reached no subscriber",
                    DeviceStats::staleReplies)
                .counter(
                    "reconnections",
                    "Connections that replaced another",
                    DeviceStats::reconnections)
                .loopBusyTime(DeviceStats::loopBusyTime)
                .meters());
  }

  /**
   * The meters {@code ringcall.server.*}.
   *
   * @param name the value of the {@code server} tag
   */
  public static RingcallMetrics forServer(Server server, String name) {
    Objects.requireNonNull(server, "server");
    Tags tags = Tags.of("server", name);
    return new RingcallMetrics(
        registry ->
            new StatsMeters<>(registry, "ringcall.server.", tags, server::stats)
                .gauge("connections", "The callers that are connected", ServerStats::connections)
                .gauge(
                    "running",
                    "The calls and streams that have not ended",
                    ServerStats::runningCalls)
                .gauge(
                    "held.bytes",
                    "The heap held in large and unsent messages",
                    ServerStats::heldBytes)
                .counter("requests", "The requests that have arrived", ServerStats::requests)
                .counter(
                    "overruns", "Requests lost for want of flow control", ServerStats::overruns)
                .loopBusyTime(ServerStats::loopBusyTime)
                .meters());
  }

  @Override
  public void bindTo(MeterRegistry registry) {
    register.apply(registry).forEach(meter -> removals.add(() -> registry.remove(meter)));
  }

  /** Removes the meters from every registry, so that a successor can take their names. */
  @Override
  public void close() {
    for (Runnable removal; (removal = removals.poll()) != null; ) {
      removal.run();
    }
  }
}
