package io.ringcall.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.ringcall.internal.Log;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.charset.CharacterCodingException;
import java.util.function.Function;
import reactor.core.publisher.Flux;
import reactor.core.publisher.SynchronousSink;
import reactor.core.scheduler.Schedulers;

/** Standard input as a source of items, one on each line. A line is read only when it is wanted. */
final class InputLines<T> {
  private final BufferedReader reader;
  private final Function<String, T> parser;
  private long number;

  private InputLines(InputStream in, Function<String, T> parser) {
    // A decoder of its own reports bad bytes, where the charset would replace them.
    this.reader = new BufferedReader(new InputStreamReader(in, UTF_8.newDecoder()));
    this.parser = parser;
  }

  /** For one subscriber. {@code parser} throws IllegalArgumentException for a bad line. */
  static <T> Flux<T> of(InputStream in, Function<String, T> parser) {
    return Flux.generate(new InputLines<>(in, parser)::next)
        .subscribeOn(Schedulers.boundedElastic());
  }

  private void next(SynchronousSink<T> items) {
    try {
      String line = reader.readLine();
      number++;
      if (line == null) {
        items.complete();
      } else {
        items.next(parser.apply(line));
      }
    } catch (IllegalArgumentException e) {
      items.error(new CommandFailure("line " + number + " of standard input: " + e.getMessage()));
    } catch (CharacterCodingException e) {
      items.error(new CommandFailure("standard input is not UTF-8; write other bytes as 0x01ff"));
    } catch (IOException e) {
      items.error(new CommandFailure("cannot read standard input: " + Log.describe(e)));
    }
  }
}
