package io.ringcall.cli;

import io.ringcall.server.Server;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** The servers of one command, which open and close together. */
final class Servers implements AutoCloseable {
  private final List<Server> all = new ArrayList<>();

  Server bind(Mono<Server> binding) {
    Server server = Objects.requireNonNull(binding.block());
    all.add(server);
    return server;
  }

  List<Server> all() {
    return all;
  }

  /** Serves until {@code stop} completes, then lets the running calls finish. */
  void serveUntil(Mono<?> stop) {
    Mono<Server> firstClosed =
        Flux.fromIterable(all).flatMap(server -> server.onClose().thenReturn(server)).next();
    Server closed = Mono.firstWithSignal(stop.then(Mono.<Server>empty()), firstClosed).block();
    Mono.when(all.stream().map(Server::closeGracefully).toList()).block();
    if (closed != null) {
      throw new CommandFailure("the server at " + closed + " has closed by itself");
    }
  }

  @Override
  public void close() {
    all.forEach(Server::close);
  }
}
