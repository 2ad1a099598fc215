package io.ringcall.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;
import reactor.core.scheduler.Schedulers;

/** A command that is running or has run, in this JVM or as a process. Closing it stops it. */
final class Run implements AutoCloseable {
  static final Path ROOT = Path.of(System.getProperty("ringcall.root", ".."));
  static final Path JAR = ROOT.resolve("cli/target/ringcall.jar");

  private static final Duration PATIENCE = Duration.ofSeconds(100);

  private final StringWriter out = new StringWriter();
  private final StringWriter err = new StringWriter();
  private CompletableFuture<Integer> status;
  private Runnable stop;
  private Runnable kill = () -> {};

  static Run ringcall(String... args) {
    return reading(InputStream.nullInputStream(), args);
  }

  static Run reading(InputStream in, String... args) {
    Run run = new Run();
    Sinks.Empty<Void> stopRequests = Sinks.empty();
    Terminal terminal =
        new Terminal(
            in,
            new PrintWriter(run.out),
            new PrintWriter(run.err),
            stopRequests.asMono(),
            level -> {});
    run.stop = stopRequests::tryEmitEmpty;
    run.status = inThread(() -> new Ringcall(terminal).run(args));
    return run;
  }

  /** As {@link #ringcall}, for arguments that hold no space. */
  static Run line(String words) {
    return ringcall(words.split(" ", -1));
  }

  static Run jar(String words) throws IOException {
    assertThat(JAR).as("run mvn package first").exists();
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-jar", JAR.toString()));
    command.addAll(List.of(words.split(" ", -1)));
    return process(new ProcessBuilder(command));
  }

  /** A process with this JVM's class path and flags, and so with its class archive. */
  static Run childJvm(String words) throws IOException {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
    command.addAll(List.of("-cp", System.getProperty("java.class.path"), Ringcall.class.getName()));
    command.addAll(List.of(words.split(" ", -1)));
    return process(new ProcessBuilder(command));
  }

  static Run process(ProcessBuilder builder) throws IOException {
    builder.environment().remove("JAVA_TOOL_OPTIONS");
    Process process = builder.start();
    Run run = new Run();
    run.stop = process.toHandle()::destroy;
    run.kill = process::destroyForcibly;
    run.status =
        CompletableFuture.allOf(
                inThread(() -> process.inputReader(UTF_8).transferTo(run.out)),
                inThread(() -> process.errorReader(UTF_8).transferTo(run.err)))
            .thenCompose(drained -> process.onExit())
            .thenApply(Process::exitValue);
    return run;
  }

  int status() {
    await()
        .pollInterval(Duration.ofMillis(2))
        .atMost(PATIENCE)
        .untilAsserted(() -> assertThat(status).as("%s", this).isDone());
    return status.join();
  }

  String out() {
    return out.toString();
  }

  String err() {
    return err.toString();
  }

  /** The output of a command that succeeds, and says nothing on stderr. */
  List<String> lines() {
    assertThat(succeeded().err()).isEmpty();
    return out().lines().toList();
  }

  Run succeeded() {
    assertThat(status()).as("%s", this).isZero();
    return this;
  }

  /** The one line of a command that fails with this status, and prints nothing else. */
  String error(int expectedStatus) {
    assertThat(status()).as("%s", this).isEqualTo(expectedStatus);
    assertThat(out()).isEmpty();
    assertThat(err()).hasLineCount(1).startsWith("ringcall: ");
    return err();
  }

  /** Waits for a line of output, and gives the pattern's first group. */
  String awaitLine(String pattern) {
    Pattern line = Pattern.compile("(?m)^" + pattern + "\n");
    await()
        .pollInterval(Duration.ofMillis(10))
        .atMost(PATIENCE)
        .until(() -> status.isDone() || line.matcher(out()).find());
    Matcher found = line.matcher(out());
    assertThat(found.find()).as("%s in %s", pattern, this).isTrue();
    return found.group(1);
  }

  /** Asks it to stop, as SIGTERM does. */
  Run stop() {
    stop.run();
    return this;
  }

  @Override
  public void close() {
    try {
      stop().status();
    } finally {
      kill.run();
    }
  }

  @Override
  public String toString() {
    return "stdout:\n" + out + "stderr:\n" + err;
  }

  private static <T> CompletableFuture<T> inThread(Callable<T> work) {
    return Mono.fromCallable(work)
        .subscribeOn(Schedulers.fromExecutor(task -> new Thread(task).start()))
        .toFuture();
  }
}
