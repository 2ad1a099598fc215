package io.ringcall.examples.cudaq;

import static org.junit.jupiter.api.Assumptions.assumeFalse;

import java.io.IOException;
import java.nio.file.Path;
import java.util.stream.Collectors;

/** One of the example's programs in a JVM of its own, as a system property chooses its library. */
final class Program implements AutoCloseable {
  private final Process process;

  Program(String property, Class<?> main, String argument) throws IOException {
    ProcessBuilder builder =
        new ProcessBuilder(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "-cp",
            System.getProperty("java.class.path"),
            property,
            main.getName(),
            argument);
    builder.environment().put("CUDAQ_DEVICE_CALL_TIMEOUT_MS", "90000");
    process = builder.redirectErrorStream(true).start();
  }

  /** All that it prints. Skips the test if that says there is no GPU. */
  static String run(String property, Class<?> main, String argument) throws IOException {
    try (Program program = new Program(property, main, argument)) {
      String output = program.process.inputReader().lines().collect(Collectors.joining("\n"));
      assumeFalse(
          output.matches("(?s).*cannot [a-z ]+: (no CUDA-capable|CUDA driver).*"),
          "there is no GPU");
      return output;
    }
  }

  /** What follows the prefix, on the first line that has it. */
  String await(String prefix) {
    return process
        .inputReader()
        .lines()
        .filter(line -> line.startsWith(prefix))
        .findFirst()
        .orElseThrow()
        .substring(prefix.length());
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}
