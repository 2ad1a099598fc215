package io.ringcall.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.ringcall.Codec;
import io.ringcall.CodecRegistry;
import io.ringcall.DeviceCallException;
import io.ringcall.PayloadReader;
import io.ringcall.PayloadWriter;
import io.ringcall.ResultLength;
import io.ringcall.server.Service;
import java.math.BigDecimal;
import java.net.URI;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** A user's class, with every shape of value. Each function answers from its Java arguments. */
final class Showcase implements Supplier<Service> {
  enum Colour {
    RED,
    GREEN
  }

  record Item(short id, Colour colour, Optional<String> note) {}

  record Stamp(boolean flag, UUID id, Instant at, BigDecimal amount) {}

  interface Shapes {
    Mono<String> scalars(boolean a, byte b, short c, int d, long e, float f, double g);

    Mono<String> text(String value);

    Mono<boolean[]> bits(boolean[] values);

    Mono<double[]> doubles(byte first, double[] values);

    Mono<List<Item>> items(List<Item> values);

    Mono<Map<Integer, List<String>>> map(Map<Integer, List<String>> value);

    Mono<Optional<Long>> optional(Optional<Long> value);

    Mono<Stamp> stamp(Stamp value);

    Mono<List<URI>> opaque(List<URI> values);

    Mono<boolean[]> evens(@ResultLength int length);

    Mono<Integer> discard();

    Flux<Integer> countThenFail(int count, boolean fail);
  }

  static class Implementation implements Shapes {
    @Override
    public Mono<String> scalars(boolean a, byte b, short c, int d, long e, float f, double g) {
      return Mono.just(List.of(a, b, c, d, e, f, g).toString());
    }

    @Override
    public Mono<String> text(String value) {
      return Mono.just(value);
    }

    @Override
    public Mono<boolean[]> bits(boolean[] values) {
      return Mono.just(values);
    }

    @Override
    public Mono<double[]> doubles(byte first, double[] values) {
      return Mono.just(Arrays.stream(values).map(value -> value * first).toArray());
    }

    @Override
    public Mono<List<Item>> items(List<Item> values) {
      return Mono.just(values);
    }

    @Override
    public Mono<Map<Integer, List<String>>> map(Map<Integer, List<String>> value) {
      return Mono.just(value);
    }

    @Override
    public Mono<Optional<Long>> optional(Optional<Long> value) {
      return Mono.just(value);
    }

    @Override
    public Mono<Stamp> stamp(Stamp value) {
      return Mono.just(value);
    }

    @Override
    public Mono<List<URI>> opaque(List<URI> values) {
      return Mono.just(values.stream().map(URI::normalize).toList());
    }

    @Override
    public Mono<boolean[]> evens(int length) {
      boolean[] evens = new boolean[length];
      IntStream.range(0, length).forEach(i -> evens[i] = i % 2 == 0);
      return Mono.just(evens);
    }

    @Override
    public Mono<Integer> discard() {
      return Mono.empty();
    }

    @Override
    public Flux<Integer> countThenFail(int count, boolean fail) {
      return Flux.range(1, count)
          .concatWith(
              fail ? Mono.error(DeviceCallException.withStatus(9, "two\nlines")) : Mono.empty());
    }
  }

  interface Greeter {
    Mono<String> greet(String name);
  }

  interface Brittle extends Greeter {
    Mono<Void> crash();
  }

  /** Has an interface twice over, and one that is not remote. */
  static class Greetings implements Greeter, Brittle, Runnable {
    @Override
    public Mono<String> greet(String name) {
      return Mono.just("hello, " + name);
    }

    @Override
    public Mono<Void> crash() {
      throw new IllegalStateException("out of\norder");
    }

    @Override
    public void run() {}
  }

  static final class Unstartable extends Greetings {
    Unstartable() {
      throw new IllegalArgumentException("no database");
    }
  }

  @Override
  public Service get() {
    Codec<URI> uris =
        new Codec<>() {
          @Override
          public void encode(URI value, PayloadWriter writer) {
            writer.writeBytes(value.toString().getBytes(UTF_8));
          }

          @Override
          public URI decode(PayloadReader reader) {
            return URI.create(new String(reader.readBytes(reader.remaining()), UTF_8));
          }
        };
    return Service.builder()
        .codecs(CodecRegistry.empty().with(URI.class, uris))
        .add(Shapes.class, new Implementation())
        .build();
  }
}
