package io.ringcall.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * The jars of the last release, which {@code bin/released} builds on first use. In a checkout that
 * lacks the release's commit, the test that asks is skipped, or with {@code CI=true} fails.
 */
public final class Released {
  private static final int NO_SUCH_COMMIT = 3;

  private Released() {}

  /** Holds {@code ringcall-core.jar} and the other libraries, and {@code ringcall.jar}. */
  public static Path folder() throws IOException {
    Path script = Path.of(System.getProperty("ringcall.root"), "bin/released");
    Process process = new ProcessBuilder(script.toString()).redirectErrorStream(true).start();
    List<String> lines = process.inputReader().lines().toList();
    int status = process.onExit().join().exitValue();
    String output = String.join("\n", lines);
    assumeTrue(
        status != NO_SUCH_COMMIT || "true".equals(System.getenv("CI")), "NOT RUN: " + output);
    assertThat(status).as("NOT RUN: %s", output).isZero();
    return Path.of(lines.get(lines.size() - 1));
  }

  /** The release's command line, with every transport and the whole API on its class path. */
  public static Path jar() throws IOException {
    return folder().resolve("ringcall.jar");
  }

  /** A process that runs the release's {@code ringcall} with these arguments. */
  public static ProcessBuilder commandLine(String... arguments) throws IOException {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(
        List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-jar", jar().toString()));
    command.addAll(List.of(arguments));
    return new ProcessBuilder(command);
  }
}
