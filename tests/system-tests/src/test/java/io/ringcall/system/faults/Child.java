package io.ringcall.system.faults;

import static io.ringcall.contract.Ends.PATIENCE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/** A JVM that can be killed and frozen. One that runs {@link Puppet} also takes commands. */
public final class Child {
  private static final String END_OF_OUTPUT = "\0";

  private final Process process;
  private final Path log;
  private final Path crashReport;
  private final BlockingQueue<String> answers = new LinkedBlockingQueue<>();

  Child(List<String> launcher, Class<?> main, Path folder, String name, String... jvmFlags) {
    log = folder.resolve(name + ".log");
    crashReport = folder.resolve("hs_err_" + name + ".log");
    List<String> command = new ArrayList<>(launcher);
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xshare:auto", "-ea"));
    // It lives too briefly to gain from verifying classes, or from compiling what is seldom run.
    command.addAll(List.of("-XX:+UnlockDiagnosticVMOptions", "-XX:-BytecodeVerificationRemote"));
    command.add("-XX:CompileThresholdScaling=10");
    command.addAll(List.of("-XX:-UsePerfData", "-XX:+ExitOnOutOfMemoryError"));
    command.addAll(List.of("-XX:+DisplayVMOutputToStderr", "-XX:ErrorFile=" + crashReport));
    // Otherwise a full collection leaves some garbage in place, and counts it as used.
    command.add("-XX:MarkSweepAlwaysCompactCount=1");
    // In the guest, a JVM that had to load its classes would take a minute.
    ManagementFactory.getRuntimeMXBean().getInputArguments().stream()
        .filter(flag -> flag.startsWith("-XX:SharedArchiveFile="))
        .forEach(command::add);
    command.add("-D" + Carrier.GUEST_PROPERTY + "=" + Carrier.IN_GUEST);
    command.addAll(List.of(jvmFlags));
    command.addAll(List.of("-cp", System.getProperty("java.class.path"), main.getName()));
    try {
      process = new ProcessBuilder(command).redirectError(log.toFile()).start();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    Background.run(name, this::readAnswers);
  }

  /** Listens, and returns the address without its options. */
  public String serve(String address) {
    return ask("serve " + address);
  }

  /** Makes a device, and waits until it is ready. */
  public void dial(String address) {
    ask("dial " + address);
  }

  /** Makes a call on each device, again while it fails for a reason that time may mend. */
  public void callEveryDevice() {
    ask("call");
  }

  /** Starts calls, and where there are any, streams, that never end, on each device. */
  public void holdCalls() {
    ask("hold");
  }

  public Usage usage() {
    return Usage.parse(ask("usage"));
  }

  long pid() {
    return process.pid();
  }

  public Duration cpuTime() {
    return process.info().totalCpuDuration().orElseThrow();
  }

  /** The sum over its servers. */
  public long connections() {
    return Long.parseLong(ask("connections"));
  }

  /** The sum over its servers. */
  public long runningCalls() {
    return Long.parseLong(ask("running"));
  }

  /** The sum over its servers. */
  public long heldBytes() {
    return Long.parseLong(ask("held"));
  }

  public void freeze() {
    signal("STOP");
  }

  public void thaw() {
    signal("CONT");
  }

  public void kill() {
    process.destroyForcibly().onExit().join();
  }

  public boolean isAlive() {
    return process.isAlive();
  }

  /** What it has written to standard error, where its log goes. */
  public String log() {
    try {
      return Files.readString(log);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  void awaitCleanExit() {
    process.onExit().completeOnTimeout(process, PATIENCE.toSeconds(), TimeUnit.SECONDS).join();
    assertThat(crashReport).doesNotExist();
    assertThat(process.isAlive()).as("still running: %s", log()).isFalse();
    assertThat(process.exitValue()).as("exit status: %s", log()).isZero();
  }

  synchronized String ask(String command) {
    String answer;
    try {
      process.getOutputStream().write((command + "\n").getBytes(UTF_8));
      process.getOutputStream().flush();
      answer = answers.poll(PATIENCE.toSeconds(), TimeUnit.SECONDS);
    } catch (IOException | InterruptedException e) {
      throw new AssertionError("a child JVM did not take '" + command + "':\n" + log(), e);
    }
    if (answer == null || answer.equals(END_OF_OUTPUT)) {
      throw new AssertionError("a child JVM did not answer '" + command + "':\n" + log());
    }
    return answer;
  }

  private void readAnswers() throws IOException {
    try (BufferedReader output = process.inputReader(UTF_8)) {
      output.lines().forEach(answers::add);
    } finally {
      answers.add(END_OF_OUTPUT);
    }
  }

  private void signal(String name) {
    try {
      Process kill = new ProcessBuilder("sh", "-c", "kill -" + name + " " + process.pid()).start();
      assertThat(kill.onExit().join().exitValue()).as("kill -%s", name).isZero();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
