package io.ringcall.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.ringcall.contract.Released;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** The last release's command line and this one call each other. */
class ReleasedPeerTest {
  /** More than any window of credit. */
  private static final int ITEMS = 3000;

  /** Over the 64 KiB that a caller sends unasked, and under Linux's limit for one argument. */
  private static final String LARGE =
      IntStream.range(0, 20_000).mapToObj(Integer::toString).collect(Collectors.joining("x"));

  @TempDir Path folder;

  /** Both versions load these two, so they may use only what the release has. */
  public interface Shapes {
    Mono<Integer> add(int a, int b);

    Flux<Integer> count(int items);

    Mono<String> twice(String text);
  }

  public static final class Served implements Shapes {
    @Override
    public Mono<Integer> add(int a, int b) {
      return Mono.just(a + b);
    }

    @Override
    public Flux<Integer> count(int items) {
      return Flux.range(0, items);
    }

    @Override
    public Mono<String> twice(String text) {
      return Mono.just(text + text);
    }
  }

  private interface Version {
    Run run(String... arguments) throws IOException;
  }

  @ParameterizedTest
  @ValueSource(strings = {"tcp://127.0.0.1:0", "shm://peer"})
  void theReleaseCallsUs(String address) throws Exception {
    check(ReleasedPeerTest::released, Run::ringcall, address);
  }

  @ParameterizedTest
  @ValueSource(strings = {"tcp://127.0.0.1:0", "shm://peer"})
  void weCallTheRelease(String address) throws Exception {
    check(Run::ringcall, ReleasedPeerTest::released, address);
  }

  private void check(Version caller, Version service, String listenAt)
      throws IOException, URISyntaxException {
    String options = "?timeout=30s&liveness=1m&dir=" + folder;
    Path classes = Path.of(getClass().getProtectionDomain().getCodeSource().getLocation().toURI());
    try (Run server =
        service.run(
            "serve",
            listenAt + options,
            "--class-path=" + classes,
            "--class=" + Served.class.getName())) {
      String address = server.awaitLine("listening on (\\S+)") + options;

      assertThat(caller.run("call", address, "add", "19", "23").lines()).containsExactly("42");
      assertThat(caller.run("call", address, "count", Integer.toString(ITEMS)).lines())
          .isEqualTo(IntStream.range(0, ITEMS).mapToObj(Integer::toString).toList());
      assertThat(caller.run("call", address, "twice", LARGE).lines())
          .containsExactly(LARGE + LARGE);
      assertThat(caller.run("list", address).lines())
          .satisfiesExactlyInAnyOrder(
              line -> assertThat(line).matches("add\\(.*i32.*i32.*\\) -> i32"),
              line -> assertThat(line).matches("count\\(.*i32.*\\) -> stream.i32.?"),
              line -> assertThat(line).matches("twice\\(.*string.*\\) -> string"));
      assertThat(server.stop().succeeded().err()).doesNotContain("WARNING", "SEVERE");
    }
  }

  private static Run released(String... arguments) throws IOException {
    return Run.process(Released.commandLine(arguments));
  }
}
