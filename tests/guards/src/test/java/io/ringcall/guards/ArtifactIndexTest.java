package io.ringcall.guards;

import static org.assertj.core.api.Assertions.assertThat;

import io.ringcall.internal.config.Option;
import io.ringcall.internal.config.Scheme;
import io.ringcall.internal.link.Transport;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.ServiceLoader;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Core advises a program that lacks a transport from an index, which the transports must match. */
class ArtifactIndexTest {
  private static final String INDEX =
      "core/src/main/resources/io/ringcall/internal/transport/artifacts.txt";

  @Test
  void theIndexHasWhatEachTransportDeclares() throws IOException {
    List<String> declared =
        ServiceLoader.load(Transport.class).stream()
            .flatMap(provider -> namesOf(provider.get().schemes()))
            .distinct()
            .toList();
    List<String> listed =
        Files.readAllLines(Libraries.ROOT.resolve(INDEX)).stream()
            .filter(line -> !line.startsWith("#"))
            .flatMap(line -> Stream.of(line.split("[ |]+")).skip(1))
            .toList();

    assertThat(listed).isNotEmpty().containsExactlyInAnyOrderElementsOf(declared);
  }

  private static Stream<String> namesOf(List<Scheme> schemes) {
    return schemes.stream()
        .flatMap(
            scheme ->
                Stream.concat(
                    Stream.of(scheme.name()), scheme.options().stream().map(Option::name)));
  }
}
