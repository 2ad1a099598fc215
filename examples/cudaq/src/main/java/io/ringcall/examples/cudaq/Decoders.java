package io.ringcall.examples.cudaq;

import reactor.core.publisher.Mono;

/** Two decoders of repetition codes: decoder 0 has 3 qubits, and decoder 1 has 7. */
public interface Decoders {
  /**
   * The fewest flips that explain a syndrome, a bit for each qubit.
   *
   * @param syndrome bit i says that qubits i and i + 1 differ
   */
  Mono<Long> decode(long decoderId, long syndrome);
}
