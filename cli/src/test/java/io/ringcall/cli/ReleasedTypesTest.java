package io.ringcall.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.ringcall.client.Device;
import io.ringcall.contract.Logged;
import io.ringcall.contract.Released;
import io.ringcall.server.Server;
import io.ringcall.server.Service;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.NullUnmarked;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Mono;

/** What the last release could send still passes, and what it cannot read fails by name. */
@NullUnmarked
class ReleasedTypesTest {
  private static final String OPTIONS = "?timeout=30s&liveness=1m";
  private static final String ROW =
      "[1, \"ring\", {\"a\": [2]}, \"00000000-0000-0001-0000-000000000002\", \"1970-01-01T00:00:00Z\", 1.5, null]";

  /** The release loads this, {@link Rows} and {@link Served}, so they use only what it has. */
  public record Row(
      Integer id,
      String name,
      Map<String, List<Long>> groups,
      UUID key,
      Instant at,
      BigDecimal price,
      Optional<String> note) {}

  public interface Rows {
    Mono<Row> echo(Row row) throws IOException;
  }

  public static final class Served implements Rows {
    @Override
    public Mono<Row> echo(Row row) {
      return Mono.just(row);
    }
  }

  interface Dates {
    LocalDate echo(LocalDate date);
  }

  @Test
  void weCallTheRelease() throws Exception {
    Path classes = Path.of(getClass().getProtectionDomain().getCodeSource().getLocation().toURI());
    try (Run server =
            released(
                "serve",
                "tcp://127.0.0.1:0" + OPTIONS,
                "--class-path=" + classes,
                "--class=" + Served.class.getName());
        Device device = Device.at(server.awaitLine("listening on (\\S+)") + OPTIONS)) {
      Rows rows = device.proxy(Rows.class);
      assertThat(rows.echo(row("ring")).block()).isEqualTo(row("ring"));
      assertThatThrownBy(rows.echo(row(null))::block)
          .hasMessageContaining("component Row.name: null cannot travel to this peer");
      assertThatThrownBy(rows.echo(null)::block).hasMessageContaining("parameter row: null cannot");
      assertThatThrownBy(() -> device.proxy(Dates.class).echo(LocalDate.EPOCH))
          .hasMessageContaining("no layout for java.time.LocalDate");
      assertThat(Run.ringcall("call", device + OPTIONS, "echo", "--json", ROW).lines())
          .containsExactly(ROW);
    }
  }

  @Test
  void theReleaseCallsUs() throws Exception {
    Rows code =
        row ->
            switch (row.id()) {
              case 1 -> Mono.just(row);
              case 2 -> Mono.just(row(null));
              default -> Mono.error(new IOException("full"));
            };
    try (Logged logged = new Logged();
        Server server =
            Server.bind("tcp://127.0.0.1:0" + OPTIONS, Service.of(Rows.class, code)).block()) {
      String address = server.address().replaceFirst("\\?.*", "") + OPTIONS;
      assertThat(released("call", address, "echo", ROW).lines()).containsExactly(ROW);
      assertThat(released("call", address, "echo", ROW.replace("[1,", "[2,")).error(1))
          .contains("status -4");
      logged.await("component Row.name: null cannot travel to this peer");
      assertThat(released("call", address, "echo", ROW.replace("[1,", "[3,")).error(1))
          .contains("IOException: full (status -4)");
    }
  }

  private static Row row(String name) {
    return new Row(
        1,
        name,
        Map.of("a", List.of(2L)),
        new UUID(1, 2),
        Instant.EPOCH,
        new BigDecimal("1.5"),
        Optional.empty());
  }

  private static Run released(String... arguments) throws IOException {
    return Run.process(Released.commandLine(arguments));
  }
}
