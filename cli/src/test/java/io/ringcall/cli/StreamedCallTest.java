package io.ringcall.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.ringcall.server.Server;
import io.ringcall.server.Service;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.Pipe;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** {@code call} and {@code list} against functions that stream an argument. */
class StreamedCallTest {
  private static final String ADDRESS = "local://streamed?timeout=1m";
  private static Server server;

  public record Part(int count, String name) {}

  public interface Streamed {
    Mono<String> join(String separator, Flux<String> words);

    Mono<Integer> total(int most, Flux<Integer> numbers);

    Flux<Part> doubled(Flux<Part> parts);

    Flux<Integer> silent();
  }

  static final class Served implements Streamed {
    @Override
    public Mono<String> join(String separator, Flux<String> words) {
      return words.collect(Collectors.joining(separator));
    }

    @Override
    public Mono<Integer> total(int most, Flux<Integer> numbers) {
      return numbers.take(most).reduce(0, Integer::sum);
    }

    @Override
    public Flux<Part> doubled(Flux<Part> parts) {
      return parts.map(part -> new Part(2 * part.count(), part.name()));
    }

    @Override
    public Flux<Integer> silent() {
      return Flux.never();
    }
  }

  @BeforeAll
  static void serve() {
    server = Server.bind(ADDRESS, Service.of(Streamed.class, new Served())).block();
  }

  @AfterAll
  static void stop() {
    server.close();
  }

  @Test
  void eachLineIsAnItem() {
    assertThat(call("one\n\ntwo é\r\nthree", "join", "+").lines())
        .containsExactly("one++two é+three");
    assertThat(call("", "total", "9").lines()).containsExactly("0");
    assertThat(call("1\n-3\n", "total", "9", "--repeat=2").lines()).containsExactly("-2", "-2");
    assertThat(call("13000000\n17000000\n", "total", "--hex=09000000").lines())
        .containsExactly("2a000000");
  }

  @Test
  void aTwoWayStreamAnswersEachLineBeforeTheNextIsTyped() throws IOException {
    Pipe keyboard = Pipe.open();
    Run run = Run.reading(Channels.newInputStream(keyboard.source()), "call", ADDRESS, "doubled");
    try (Pipe.SinkChannel keys = keyboard.sink()) {
      for (int count = 1; count <= 3; count++) {
        keys.write(ByteBuffer.wrap(("[" + count + ", bolt]\n").getBytes(UTF_8)));
        run.awaitLine("(.*" + 2 * count + ".*bolt.*)");
      }
    }
    assertThat(run.lines()).hasSize(3);
  }

  @Test
  void endlessInputIsReadOnlyAsFarAsTheHandlerAsks() {
    AtomicLong read = new AtomicLong();
    InputStream ones =
        new InputStream() {
          @Override
          public int read() {
            return read.getAndIncrement() % 2 == 0 ? '1' : '\n';
          }

          @Override
          public int read(byte[] bytes, int offset, int length) {
            bytes[offset] = (byte) read();
            return 1;
          }
        };

    assertThat(Run.reading(ones, "call", ADDRESS, "total", "1000").lines()).containsExactly("1000");
    assertThat(read).hasValue(2000);
  }

  @Test
  void badInputFailsTheCall() {
    assertThat(call("1\ntwo\n3\n", "total", "9").error(1))
        .contains("line 2 of standard input", "two")
        .doesNotContain("argument");
    InputStream latin1 = new ByteArrayInputStream(new byte[] {'a', (byte) 0xE9, '\n'});
    assertThat(Run.reading(latin1, "call", ADDRESS, "join", "+").error(1)).contains("not UTF-8");
  }

  @Test
  void aStreamMayBeGivenADeadline() {
    assertThat(call("", "silent", "--stream-timeout=50ms").error(1)).contains("silent", "50ms");
    assertThat(call("", "silent", "--stream-timeout=soon").error(2))
        .contains("--stream-timeout", "soon");
  }

  @Test
  void signaturesShowTheStreamedParameter() {
    assertThat(Run.ringcall("list", ADDRESS).lines())
        .anyMatch(line -> line.matches("total\\(.*i32, .*stream i32\\) -> i32"))
        .anyMatch(line -> line.matches("doubled\\(.*stream .*\\) -> stream .*"));
    assertThat(call("4\n", "total", "9", "--signature=(i32, stream i32) -> i32").lines())
        .containsExactly("4");
    assertThat(call("4\n", "total", "9", "--signature=(i32) -> i32").error(1))
        .contains("the signatures differ", "stream i32");
  }

  private static Run call(String input, String... words) {
    return Run.reading(
        new ByteArrayInputStream(input.getBytes(UTF_8)),
        Stream.concat(Stream.of("call", ADDRESS), Stream.of(words)).toArray(String[]::new));
  }
}
