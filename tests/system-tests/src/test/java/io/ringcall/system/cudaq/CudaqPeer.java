package io.ringcall.system.cudaq;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.abort;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.ringcall.contract.Ends;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** A run of the C program that behaves as CUDA-Q does. */
final class CudaqPeer implements AutoCloseable {
  private final Process process;
  private final Path output;

  /** Starts a program, with its output in a file in the folder. */
  CudaqPeer(Path program, Path folder, String arguments) throws IOException {
    List<String> command = new ArrayList<>(List.of(program.toString()));
    command.addAll(List.of(arguments.split(" ")));
    output = Files.createTempFile(folder, "peer", ".out");
    process =
        new ProcessBuilder(command)
            .redirectErrorStream(true)
            .redirectOutput(output.toFile())
            .start();
  }

  /** Skips the test only where there is no C compiler, or no verbs header. */
  static Path compile(Path folder) throws Exception {
    Path cc = Path.of(System.getenv().getOrDefault("CC", "cc"));
    try (CudaqPeer probe =
        new CudaqPeer(cc, folder, "-fsyntax-only -include infiniband/verbs.h -x c /dev/null")) {
      assumeTrue(probe.process.waitFor() == 0, "there is no infiniband/verbs.h");
    } catch (IOException e) {
      abort("there is no C compiler");
    }
    Path source = Path.of(System.getProperty("ringcall.root"), "tests/cudaq-peer/cudaq-peer.c");
    Path program = folder.resolve("cudaq-peer");
    Process build =
        new ProcessBuilder(cc.toString(), "-o", program.toString(), source.toString(), "-libverbs")
            .redirectErrorStream(true)
            .start();
    List<String> complaints = build.inputReader().lines().toList();
    assertThat(build.waitFor()).as("%s", complaints).isZero();
    return program;
  }

  /** What follows the prefix, on the first whole line that has it. */
  String await(String prefix) throws IOException {
    Ends.until(() -> find(prefix) != null || !process.isAlive());
    assertThat(find(prefix)).as(Files.readString(output)).isNotNull();
    return find(prefix);
  }

  List<String> finish() throws Exception {
    assertThat(process.waitFor(Ends.PATIENCE.toSeconds(), TimeUnit.SECONDS)).isTrue();
    return Files.readAllLines(output);
  }

  /** Stops a service, and gives its counts. */
  String stop() throws IOException {
    process.destroy();
    return await("DONE ");
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }

  private String find(String prefix) throws IOException {
    String text = Files.readString(output);
    return text.substring(0, text.lastIndexOf('\n') + 1)
        .lines()
        .filter(line -> line.startsWith(prefix))
        .map(line -> line.substring(prefix.length()))
        .findFirst()
        .orElse(null);
  }
}
