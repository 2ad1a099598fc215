package io.ringcall.internal.transport;

import io.ringcall.internal.config.Option;
import io.ringcall.internal.config.Scheme;
import io.ringcall.internal.config.Scheme.Trait;
import io.ringcall.internal.config.Values;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/**
 * One of Ringcall's optional jars, as the index beside this class lists it, for when it is absent:
 * its options are then ignored, where a misspelt one is refused, and its schemes fail with the jar
 * to add.
 */
record Artifact(String id, List<Scheme> schemes) {
  private static final List<Artifact> ALL = readIndex();

  static Stream<Scheme> placeholders() {
    return ALL.stream().flatMap(artifact -> artifact.schemes.stream());
  }

  static Artifact of(Scheme placeholder) {
    return ALL.stream()
        .filter(artifact -> artifact.schemes.contains(placeholder))
        .findFirst()
        .orElseThrow(() -> new IllegalStateException(placeholder + ":// was never registered"));
  }

  // A packager that drops the index loses only the advice.
  private static List<Artifact> readIndex() {
    try (InputStream index = Artifact.class.getResourceAsStream("artifacts.txt")) {
      String text = index == null ? "" : new String(index.readAllBytes(), StandardCharsets.UTF_8);
      return text.lines().filter(line -> !line.startsWith("#")).map(Artifact::parse).toList();
    } catch (IOException e) {
      throw new UncheckedIOException("ringcall-core cannot read its index of artifacts", e);
    }
  }

  private static Artifact parse(String line) {
    String[] columns = line.split(" \\| ", -1);
    List<Option<?>> options =
        Arrays.stream(columns[2].split(" "))
            .<Option<?>>map(name -> new Option<>(name, null, Values::text))
            .toList();
    // The traits let any settings pass, so that the error which users see is the missing jar.
    Trait[] traits = {Trait.NETWORK, Trait.NATIVE, Trait.PLAIN, Trait.ALWAYS_TLS};
    return new Artifact(
        columns[0],
        Arrays.stream(columns[1].split(" "))
            .map(name -> new Scheme(name, options, traits))
            .toList());
  }
}
