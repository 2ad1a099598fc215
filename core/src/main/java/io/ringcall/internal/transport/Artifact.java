package io.ringcall.internal.transport;

import io.ringcall.internal.config.Option;
import io.ringcall.internal.config.Scheme;
import io.ringcall.internal.config.Scheme.Trait;
import io.ringcall.internal.config.Values;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/**
 * The names that one of Ringcall's optional jars would declare, for when it is absent: its options
 * are then ignored, where a misspelt one is refused, and its schemes fail with the jar to add.
 */
record Artifact(String id, List<Scheme> schemes) {
  private static final String TLS_OPTIONS =
      "tls-cert tls-key tls-trust tls-password tls-trust-password tls-name tls-verify-name tls-client-auth";
  private static final String RDMA_OPTIONS =
      "fallback ib-device ib-port local-ip gid-index mtu dscp ecn service-level pkey first-call-delay peer-ip remote-qp frame-size";

  private static final List<Artifact> ALL =
      List.of(
          networked("ringcall-transport-netty-tcp", TLS_OPTIONS, "tcp", "tls"),
          networked("ringcall-transport-roce", RDMA_OPTIONS, "roce", "rdma", "cpu-roce"),
          new Artifact(
              "ringcall-testkit",
              List.of(
                  new Scheme("scripted", List.of(), Trait.NATIVE, Trait.PLAIN, Trait.UNLISTED))));

  static Stream<Scheme> placeholders() {
    return ALL.stream().flatMap(artifact -> artifact.schemes.stream());
  }

  static Artifact of(Scheme placeholder) {
    return ALL.stream()
        .filter(artifact -> artifact.schemes.contains(placeholder))
        .findFirst()
        .orElseThrow(() -> new IllegalStateException(placeholder + ":// was never registered"));
  }

  // The traits let any settings pass, so that the error which users see is the missing jar.
  private static Artifact networked(String id, String optionNames, String... schemeNames) {
    List<Option<?>> options =
        Arrays.stream(optionNames.split(" "))
            .<Option<?>>map(name -> new Option<>(name, null, Values::text))
            .toList();
    Trait[] traits = {Trait.NETWORK, Trait.NATIVE, Trait.PLAIN, Trait.ALWAYS_TLS};
    return new Artifact(
        id, Arrays.stream(schemeNames).map(name -> new Scheme(name, options, traits)).toList());
  }
}
