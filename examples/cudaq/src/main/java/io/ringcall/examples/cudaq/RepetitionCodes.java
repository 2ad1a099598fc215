package io.ringcall.examples.cudaq;

import io.ringcall.DeviceCallException;
import io.ringcall.cudaq.Worker;
import io.ringcall.server.Service;
import java.util.List;
import java.util.stream.IntStream;
import reactor.core.publisher.Mono;

/**
 * Serves {@link Decoders}: from Java, or with {@code -Dworkers=host} or {@code -Dworkers=cuda} from
 * a worker for each decoder.
 */
final class RepetitionCodes implements Decoders {
  /** A decoder's id is its place here. */
  static final List<Integer> DISTANCES = List.of(3, 7);

  /** The Java handlers: a calculator of its own, and the decoders unless workers serve those. */
  static Service.Builder handlers() {
    Service.Builder handlers = Service.builder().add(Calculator.newService());
    return usesWorkers() ? handlers : handlers.add(Decoders.class, new RepetitionCodes());
  }

  static List<Worker> workers() {
    return IntStream.range(0, usesWorkers() ? DISTANCES.size() : 0)
        .<Worker>mapToObj(id -> new NativeWorker(id, DISTANCES.get(id)))
        .toList();
  }

  private static boolean usesWorkers() {
    return System.getProperty("workers") != null;
  }

  @Override
  public Mono<Long> decode(long decoderId, long syndrome) {
    if (decoderId < 0 || decoderId >= DISTANCES.size()) {
      throw DeviceCallException.badArguments("there is no decoder " + decoderId);
    }
    int distance = DISTANCES.get((int) decoderId);
    long flips = 0;
    for (int qubit = 1; qubit < distance; qubit++) {
      flips |= (((flips ^ syndrome) >> (qubit - 1)) & 1) << qubit;
    }
    long others = flips ^ ((1L << distance) - 1);
    return Mono.just(Long.bitCount(flips) < Long.bitCount(others) ? flips : others);
  }
}
