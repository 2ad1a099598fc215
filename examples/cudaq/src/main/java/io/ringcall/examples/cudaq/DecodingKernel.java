package io.ringcall.examples.cudaq;

import io.ringcall.cudaq.DeviceRuntime;
import java.util.stream.Collectors;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Gives both decoders every error that their codes can have, and counts those that they correct. It
 * cannot tell whether handlers or workers answer.
 */
public final class DecodingKernel {
  private DecodingKernel() {}

  public static void main(String[] args) {
    System.out.println(run(args));
  }

  public static String run(String... args) {
    try (DeviceRuntime runtime = DeviceRuntime.fromArgs(args)) {
      Decoders decoders = runtime.device(0).proxy(Decoders.class);
      return Flux.range(0, RepetitionCodes.DISTANCES.size())
          .flatMapSequential(id -> tryEveryError(decoders, id))
          .collect(Collectors.joining("; "))
          .blockOptional()
          .orElseThrow();
    }
  }

  private static Mono<String> tryEveryError(Decoders decoders, int decoderId) {
    int errors = 1 << RepetitionCodes.DISTANCES.get(decoderId);
    return Flux.range(0, errors)
        .flatMap(
            flips ->
                decoders
                    .decode(decoderId, (flips ^ (flips >> 1)) & (errors / 2 - 1))
                    .filter(correction -> correction.intValue() == flips))
        .count()
        .map(count -> "decoder %d corrects %d of %d errors".formatted(decoderId, count, errors));
  }
}
