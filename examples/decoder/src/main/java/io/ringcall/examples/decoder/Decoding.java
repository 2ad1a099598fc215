package io.ringcall.examples.decoder;

import io.ringcall.FunctionName;
import io.ringcall.ResultLength;
import reactor.core.publisher.Mono;

/** CUDA-QX's real-time decoding functions, as a caller sees them. */
public interface Decoding {
  int INVALID_DECODER = 1;
  int BAD_REQUEST = 2;
  int INTERNAL_ERROR = 3;
  int NOT_READY = 4;

  /** Adds measurements to the shot. The counter is only a tag, and the one mapping is 0. */
  @FunctionName("enqueue_syndromes")
  Mono<Void> enqueueSyndromes(long decoderId, long counter, long mappingId, boolean[] bits);

  /** The flips of all shots since they were last cleared, which {@code reset} does afterwards. */
  @FunctionName("get_corrections")
  Mono<boolean[]> getCorrections(long decoderId, @ResultLength int observables, boolean reset);

  /** Forgets the measurements, the corrections and any failure. */
  @FunctionName("reset_decoder")
  Mono<Void> resetDecoder(long decoderId);
}
