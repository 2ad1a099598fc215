package io.ringcall.examples.decoder;

import io.ringcall.server.Server;
import reactor.core.publisher.Mono;

/** Serves the decoders at an address, with separate state for each caller. */
public final class DecodingServer {
  private DecodingServer() {}

  public static void main(String[] args) {
    bind(args.length > 0 ? args[0] : "udp://127.0.0.1:47000")
        .doOnNext(server -> System.out.println("listening on " + server.address()))
        .flatMap(Server::onClose)
        .block();
  }

  static Mono<Server> bind(String address) {
    return Server.bind(address, caller -> DecodingService.forOneCaller());
  }
}
