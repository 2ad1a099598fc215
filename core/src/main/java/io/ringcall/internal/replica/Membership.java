package io.ringcall.internal.replica;

import io.ringcall.internal.Log;
import io.ringcall.internal.config.Address;
import io.ringcall.internal.config.Location;
import io.ringcall.internal.config.Option;
import io.ringcall.internal.config.Scheme;
import io.ringcall.internal.config.Settings;
import io.ringcall.internal.link.Hosts;
import io.ringcall.internal.link.SetUpThreads;
import io.ringcall.internal.transport.Transports;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.reactivestreams.Publisher;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;
import reactor.util.retry.Retry;

/**
 * Turns a device's addresses, its discovery feed and DNS into its set of replicas over time. Its
 * timers are the loop's, as the application can fill Reactor's schedulers.
 */
public final class Membership {
  private static final Duration FIRST_RETRY = Duration.ofMillis(100);
  private static final Duration MAX_RETRY = Duration.ofSeconds(10);

  private Membership() {}

  /** The addresses of a feed that never fails: after an error it is subscribed to again. */
  public static Flux<List<Address>> discover(
      String device, Scheme scheme, Publisher<? extends Collection<String>> feed, Scheduler timer) {
    Retry backoff =
        Retry.backoff(Long.MAX_VALUE, FIRST_RETRY)
            .maxBackoff(MAX_RETRY)
            .transientErrors(true)
            .scheduler(timer);
    // Subscribing runs the user's code, which may block.
    Scheduler offLoop = Schedulers.fromExecutor(SetUpThreads.EXECUTOR);
    return Flux.from(feed)
        .map(texts -> parse(device, scheme, texts))
        .doOnError(
            error ->
                Log.warn(
                    "the list of replicas of %s failed, so the last one stays: %s"
                        .formatted(device, Log.describe(error))))
        .retryWhen(
            Retry.from(errors -> Flux.from(backoff.generateCompanion(errors)).publishOn(offLoop)));
  }

  public static Flux<Set<Target>> targets(
      Flux<List<Address>> addresses, Settings settings, Hosts hosts, Scheduler timer) {
    Duration refresh = settings.find(Option.DNS_REFRESH).orElse(null);
    if (refresh == null || !settings.scheme().isNetwork()) {
      return addresses.map(
          list ->
              list.stream()
                  .map(address -> new Target(address, null))
                  .collect(Collectors.toCollection(LinkedHashSet::new)));
    }
    return addresses.switchMap(list -> everyIp(list, refresh, hosts, timer));
  }

  private static Flux<Set<Target>> everyIp(
      List<Address> addresses, Duration refresh, Hosts hosts, Scheduler timer) {
    Map<Address, List<Target>> known = new ConcurrentHashMap<>();
    return Flux.fromIterable(addresses)
        .flatMapSequential(address -> lookUp(address, hosts, known))
        .<Set<Target>>collect(LinkedHashSet::new, Set::addAll)
        .repeatWhen(done -> done.concatMap(round -> Mono.delay(refresh, timer)));
  }

  // A host that has never resolved stays as itself, so that calls can name the DNS error.
  private static Mono<List<Target>> lookUp(
      Address address, Hosts hosts, Map<Address, List<Target>> known) {
    return hosts
        .lookUp(address.host())
        .map(ips -> ips.stream().map(ip -> new Target(address, ip)).toList())
        .doOnNext(targets -> known.put(address, targets))
        .onErrorResume(
            error -> Mono.just(known.getOrDefault(address, List.of(new Target(address, null)))));
  }

  private static List<Address> parse(String device, Scheme scheme, Collection<String> texts) {
    List<Address> addresses = new ArrayList<>();
    for (String text : texts) {
      try {
        addresses.add(Location.parseReplica(scheme, text, Transports.catalog()));
      } catch (IllegalArgumentException e) {
        Log.warn("leaving a replica of " + device + " out: " + e.getMessage());
      }
    }
    return addresses;
  }
}
