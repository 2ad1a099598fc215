package io.ringcall.roce.internal;

import java.io.BufferedReader;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.stream.Stream;

/** A process that a test starts in the guest, and ends. */
final class Child implements AutoCloseable {
  private final Process process;
  private final BufferedReader output;

  Child(List<String> command) throws IOException {
    process = new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT).start();
    output = process.inputReader(StandardCharsets.UTF_8);
  }

  static Child cudaqPeer(String arguments) throws IOException {
    Stream<String> peer = Stream.of(System.getProperty("ringcall.cudaq-peer"));
    return new Child(Stream.concat(peer, Stream.of(arguments.split(" "))).toList());
  }

  /** What follows the prefix on the next line that has it. */
  String awaitLine(String prefix) {
    return output
        .lines()
        .filter(line -> line.startsWith(prefix))
        .findFirst()
        .orElseThrow()
        .substring(prefix.length());
  }

  List<String> linesUntilExit() {
    return output.lines().toList();
  }

  void terminate() {
    process.toHandle().destroy();
  }

  void kill() {
    process.destroyForcibly().onExit().join();
  }

  @Override
  public void close() {
    kill();
  }
}
