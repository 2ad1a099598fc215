package io.ringcall.tcp.internal;

import io.netty.util.Version;
import java.util.Arrays;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** Refuses a Netty that is too old, before a loop meets a missing method in mid-flight. */
final class NettyVersion {
  private static final String MINIMUM = "4.1.100";
  private static final Pattern NUMBER = Pattern.compile("\\d+");

  // An uber-jar may have dropped the record of the version.
  private static final String FOUND =
      Optional.ofNullable(Version.identify(Version.class.getClassLoader()).get("netty-transport"))
          .map(Version::artifactVersion)
          .orElse(MINIMUM);

  private NettyVersion() {}

  static void check() {
    check(FOUND);
  }

  static void check(String found) {
    if (Arrays.compare(numbers(found), numbers(MINIMUM)) < 0) {
      throw new IllegalStateException(
          "tcp://, tls:// and roce:// need Netty %s or later, and the class path has netty-transport %s; raise it, for example by importing io.netty:netty-bom"
              .formatted(MINIMUM, found));
    }
  }

  private static int[] numbers(String version) {
    return NUMBER
        .matcher(version)
        .results()
        .map(MatchResult::group)
        .mapToInt(Integer::parseInt)
        .toArray();
  }
}
