package io.ringcall.contract;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;

/** A handler that answers each number with itself, when the test lets it. */
public final class Gate {
  private final Map<Integer, Sinks.Empty<Void>> releases = new ConcurrentHashMap<>();
  private final Sinks.Empty<Void> opened = Sinks.empty();
  private final List<Integer> arrivals = new CopyOnWriteArrayList<>();
  private final AtomicInteger cancels = new AtomicInteger();

  public Mono<Integer> handle(int value) {
    return Mono.firstWithSignal(releaseOf(value).asMono(), opened.asMono())
        .then(Mono.just(value))
        .doOnSubscribe(subscription -> arrivals.add(value))
        .doOnCancel(cancels::incrementAndGet);
  }

  public List<Integer> arrivals() {
    return arrivals;
  }

  public int cancels() {
    return cancels.get();
  }

  public void awaitArrivals(int count) {
    Ends.until(() -> arrivals.size() >= count);
  }

  public void release(int value) {
    releaseOf(value).tryEmitEmpty();
  }

  /** Releases every call, now and from now on. */
  public void open() {
    opened.tryEmitEmpty();
  }

  private Sinks.Empty<Void> releaseOf(int value) {
    return releases.computeIfAbsent(value, key -> Sinks.empty());
  }
}
