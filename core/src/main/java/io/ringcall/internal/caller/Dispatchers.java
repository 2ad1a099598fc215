package io.ringcall.internal.caller;

import io.ringcall.internal.wire.Welcome;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * A device's dispatchers: one for each of its {@code connections}, each on a loop of its own, and
 * any {@link Guests}. Thread-safe.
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

  /** Without the guests. */
  public List<Dispatcher> all() {
    return all;
  }

  /** Whether one dispatcher takes every call, now and later. */
  public boolean isSingle() {
    return all.size() == 1 && guests() == null;
  }

  public @Nullable Guests guests() {
    return all.get(0).guests;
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

  /** The table of the service that connects first; empty on the plain dialect. */
  public Mono<List<Welcome.Entry>> functions() {
    return all.get(0).replicas.awaitConnection().mapNotNull(Connection::functions);
  }

  public DeviceCounters.Snapshot snapshot() {
    DeviceCounters.Snapshot sum =
        all.stream()
            .map(dispatcher -> dispatcher.counters.snapshot())
            .reduce(DeviceCounters.Snapshot::plus)
            .orElseThrow();
    for (Dispatcher guest : presentGuests()) {
      sum = sum.withGuest(guest.counters.snapshot());
    }
    return sum;
  }

  /** Each dispatcher judges the replicas by its own calls. */
  public int ejectedReplicas() {
    return withGuests().mapToInt(Dispatcher::ejectedReplicas).max().orElseThrow();
  }

  public long busyNanos() {
    return withGuests().mapToLong(dispatcher -> dispatcher.loop.busyNanos()).sum();
  }

  public Mono<Void> closeGracefully() {
    return Mono.defer(
        () -> {
          startClosing(true);
          return Mono.when(withGuests().map(dispatcher -> dispatcher.closing.asMono()).toList());
        });
  }

  /** Waits until they have closed, unless this thread must not block. */
  public void close(Object device) {
    startClosing(false);
    if (all.stream().noneMatch(dispatcher -> dispatcher.loop.inLoop())) {
      withGuests().forEach(dispatcher -> dispatcher.closing.awaitIfAllowed(device));
    }
  }

  // The guests are listed only once their home is closing, after which none stays open unseen.
  private void startClosing(boolean gracefully) {
    all.forEach(dispatcher -> dispatcher.close(gracefully));
    presentGuests().forEach(guest -> guest.close(gracefully));
  }

  private Stream<Dispatcher> withGuests() {
    return Stream.concat(all.stream(), presentGuests().stream());
  }

  private List<Dispatcher> presentGuests() {
    Guests guests = guests();
    return guests == null ? List.of() : guests.all();
  }
}
