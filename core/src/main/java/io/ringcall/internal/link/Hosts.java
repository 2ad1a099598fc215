package io.ringcall.internal.link;

import io.ringcall.internal.config.Values;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.List;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** Looks up host names, never on a loop. */
@FunctionalInterface
public interface Hosts {
  Hosts SYSTEM =
      host -> {
        Mono<List<InetAddress>> lookUp = Mono.fromCallable(() -> askSystem(host));
        return Values.isNumericHost(host)
            ? lookUp
            : lookUp.subscribeOn(Schedulers.boundedElastic());
      };

  /** Gives at least one address, or an error, on any thread. */
  Mono<List<InetAddress>> lookUp(String host);

  private static List<InetAddress> askSystem(String host) throws UnknownHostException {
    try {
      return List.of(InetAddress.getAllByName(host));
    } catch (UnknownHostException e) {
      throw new UnknownHostException("cannot look up the host " + e.getMessage());
    }
  }
}
