package io.ringcall.internal.link;

import java.net.InetAddress;
import java.util.List;
import reactor.core.publisher.Mono;

/** Looks up host names, never on a loop. */
@FunctionalInterface
public interface Hosts {
  Hosts SYSTEM = new SystemHosts();

  /** Gives at least one address, or an error, on any thread. */
  Mono<List<InetAddress>> lookUp(String host);
}
