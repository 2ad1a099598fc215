package io.ringcall.examples.decoder;

import io.ringcall.client.Device;
import io.ringcall.cudaq.DeviceRuntime;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.stream.LongStream;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Plays the quantum computer: streams noisy rounds to each decoder, and counts the shots that it
 * gets wrong. It takes {@code --shots=N}, {@code --noise=P}, {@code --seed=N} and CUDA-Q's flags.
 */
public final class MemoryExperiment {
  private static final int MAX_SHOTS = 1_000_000;

  /** The round trips are sorted. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record Result(int distance, int shots, long errors, long[] roundTripNanos) {
    double errorRate() {
      return (double) errors / shots;
    }

    double roundTripMicros(double quantile) {
      return roundTripNanos[(int) (quantile * (roundTripNanos.length - 1))] / 1e3;
    }
  }

  private final Decoding decoding;
  private final int slots;
  private final int decoderId;
  private final SurfaceCode code;
  private final LongStream.Builder roundTripNanos = LongStream.builder();

  private MemoryExperiment(Device device, int decoderId) {
    this.decoding = device.proxy(Decoding.class);
    this.slots = device.stats().slots();
    this.decoderId = decoderId;
    this.code = DecodingService.CODES.get(decoderId);
  }

  public static void main(String[] args) {
    List<Result> results = run(args);
    System.out.println("distance    shots  errors  error rate    p50 us    p99 us  p99.9 us");
    for (Result result : results) {
      System.out.printf(
          Locale.ROOT,
          "%8d %8d %7d %10.3f%% %9.1f %9.1f %9.1f%n",
          result.distance(),
          result.shots(),
          result.errors(),
          100 * result.errorRate(),
          result.roundTripMicros(0.5),
          result.roundTripMicros(0.99),
          result.roundTripMicros(0.999));
    }
  }

  static List<Result> run(String... args) {
    int shots = (int) option(args, "--shots", 20_000, 1, MAX_SHOTS);
    double noise = option(args, "--noise", 0.01, 0, 1);
    Random random = new Random((long) option(args, "--seed", 1, 0, Integer.MAX_VALUE));
    List<Result> results = new ArrayList<>();
    try (DeviceRuntime runtime = DeviceRuntime.fromArgs(args)) {
      // As in CUDA-QX, a decoder's id is its device's too.
      for (int id = 0; id < DecodingService.CODES.size(); id++) {
        results.add(new MemoryExperiment(runtime.device(id), id).run(shots, noise, random));
      }
    }
    return results;
  }

  private Result run(int shots, double noise, Random random) {
    long errors =
        decoding
            .resetDecoder(decoderId)
            .thenMany(Flux.range(0, shots))
            .concatMap(i -> isDecodedWrongly(new Shot(code, () -> random.nextDouble() < noise)))
            .filter(wrong -> wrong)
            .count()
            .blockOptional()
            .orElseThrow();
    return new Result(code.distance(), shots, errors, roundTripNanos.build().sorted().toArray());
  }

  // A round is simulated only when there is a slot for it.
  private Mono<Boolean> isDecodedWrongly(Shot shot) {
    return Flux.range(0, code.rounds())
        .flatMap(
            round -> timed(decoding.enqueueSyndromes(decoderId, round, 0, shot.nextRound())), slots)
        .then(timed(decoding.getCorrections(decoderId, 1, true)))
        .map(corrections -> corrections[0] != shot.observableFlipped());
  }

  // Results come on the device's one loop, so the builder needs no lock.
  private <T> Mono<T> timed(Mono<T> call) {
    return Mono.defer(
        () -> {
          long start = System.nanoTime();
          return call.doOnSuccess(result -> roundTripNanos.add(System.nanoTime() - start));
        });
  }

  private static double option(String[] args, String flag, double fallback, int min, int max) {
    double value = fallback;
    for (String argument : args) {
      if (argument.startsWith(flag + "=")) {
        String text = argument.substring(flag.length() + 1);
        value = text.matches("\\d*\\.?\\d+(e-?\\d+)?") ? Double.parseDouble(text) : -1;
        if (value < min || value > max) {
          throw new IllegalArgumentException(
              "%s cannot be '%s': it takes a number from %d to %d".formatted(flag, text, min, max));
        }
      }
    }
    return value;
  }
}
