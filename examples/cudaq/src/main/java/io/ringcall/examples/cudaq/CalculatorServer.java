package io.ringcall.examples.cudaq;

import io.ringcall.cudaq.WorkerPool;
import io.ringcall.server.Server;

/**
 * Serves the calculator and the decoders at an address, for the channels that leave the process.
 */
public final class CalculatorServer {
  private CalculatorServer() {}

  public static void main(String[] args) {
    String address = args.length > 0 ? args[0] : "udp://127.0.0.1:47000";
    try (WorkerPool pool = WorkerPool.start(RepetitionCodes.workers())) {
      Server.bind(address, caller -> RepetitionCodes.handlers().add(pool.service()).build())
          .doOnNext(server -> System.out.println("listening on " + server.address()))
          .flatMap(Server::onClose)
          .block();
    }
  }
}
