package io.ringcall.internal.caller;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * A device's dispatchers: one for each of its {@code connections}, each on a loop of its own.
 * Thread-safe.
 */
public final class Dispatchers {
  private final List<Dispatcher> all;
  private final AtomicInteger turns = new AtomicInteger();

  /** {@code opener} takes the index of a loop. If it throws, the dispatchers before are closed. */
  public Dispatchers(int count, IntFunction<Dispatcher> opener) {
    List<Dispatcher> opened = new ArrayList<>();
    try {
      for (int i = 0; i < count; i++) {
        opened.add(opener.apply(i));
      }
    } catch (RuntimeException | Error e) {
      opened.forEach(dispatcher -> dispatcher.close(false));
      throw e;
    }
    this.all = List.copyOf(opened);
  }

  public List<Dispatcher> all() {
    return all;
  }

  /**
   * The route, on the dispatcher whose turn it is. A key keeps to one dispatcher, and so keeps its
   * order.
   */
  public Route spread(Route route) {
    if (all.size() == 1) {
      return route;
    }
    long pick = route.routing().keyHash().orElseGet(turns::getAndIncrement);
    return route.on(all.get(Math.floorMod(pick, all.size())));
  }

  public Mono<Void> awaitConnections() {
    return Flux.fromIterable(all)
        .flatMap(dispatcher -> dispatcher.replicas().awaitConnection())
        .then();
  }

  public DeviceCounters.Snapshot snapshot() {
    return all.stream()
        .map(dispatcher -> dispatcher.counters.snapshot())
        .reduce(DeviceCounters.Snapshot::plus)
        .orElseThrow();
  }

  public long busyNanos() {
    return all.stream().mapToLong(dispatcher -> dispatcher.loop.busyNanos()).sum();
  }

  public Mono<Void> closeGracefully() {
    return Mono.fromRunnable(() -> all.forEach(dispatcher -> dispatcher.close(true)))
        .thenMany(Flux.fromIterable(all).concatMap(dispatcher -> dispatcher.closing.asMono()))
        .then();
  }

  /** Waits until they have closed, unless this thread must not block. */
  public void close(Object device) {
    all.forEach(dispatcher -> dispatcher.close(false));
    if (all.stream().noneMatch(dispatcher -> dispatcher.loop.inLoop())) {
      all.forEach(dispatcher -> dispatcher.closing.awaitIfAllowed(device));
    }
  }
}
