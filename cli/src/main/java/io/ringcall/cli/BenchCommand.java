package io.ringcall.cli;

import io.ringcall.internal.config.Values;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "bench",
    header = "Measures a service's latency and rate.",
    description =
        "Every reply is checked, and the first that fails or is wrong ends the run. Progress goes to stderr.",
    footer = {
      "%nExample:",
      "  ringcall bench shm://orders --in-flight 64",
      "  ringcall bench 'tcp://127.0.0.1:7000?idle=spin' --rate 20000 --json"
    })
final class BenchCommand extends Subcommand {
  private static final int DEFAULT_PAYLOAD_BYTES = 32;
  private static final int MAX_PAYLOAD_BYTES = 1 << 30;
  private static final Duration MAX_REHEARSAL = Duration.ofMillis(100);
  private static final Pattern DURATION = Pattern.compile("(\\d{1,6}(?:\\.\\d+)?)(ms|s|m)?");

  @Parameters(paramLabel = "ADDRESS", description = "A service that has the built-in functions.")
  String address = "";

  @Option(
      names = "--in-flight",
      paramLabel = "N",
      description = "Calls in flight at once. Default: 1; with --rate, up to the slots.")
  @Nullable Integer inFlight;

  @Option(
      names = "--rate",
      paramLabel = "N",
      description =
          "Makes N calls a second, and counts latency from when each was due. Default: a closed loop, as fast as replies come.")
  @Nullable Double rate;

  @Option(
      names = "--duration",
      paramLabel = "TIME",
      description = "How long to measure. Default: 5s.")
  String duration = "5s";

  @Option(
      names = "--warmup",
      paramLabel = "TIME",
      description = "How long to call first. Default: 2s.")
  String warmup = "2s";

  @Option(
      names = "--function",
      paramLabel = "NAME",
      description =
          "echo, rpc_increment or addThem. Default: echo; on the plain dialect without --size, addThem, which CUDA-Q has.")
  @Nullable String function;

  @Option(names = "--size", paramLabel = "BYTES", description = "The payload. Default: 32.")
  @Nullable Integer size;

  @Option(names = "--json", description = "Prints one JSON object.")
  boolean json;

  @Override
  public void run() {
    require(
        inFlight == null || inFlight >= 1,
        "--in-flight cannot be " + inFlight + ": it takes 1 or more");
    require(
        rate == null || (rate > 0 && rate <= 1e9),
        "--rate cannot be " + rate + ": it takes above 0, up to 1e9");
    require(
        size == null || (size >= 0 && size <= MAX_PAYLOAD_BYTES),
        "--size cannot be " + size + ": it takes 0 to " + MAX_PAYLOAD_BYTES);
    require(size == null || !"addThem".equals(function), "--size does not go with addThem");
    Duration warming = parseTime("--warmup", warmup);
    Duration measuring = parseTime("--duration", duration);
    require(!measuring.isZero(), "--duration cannot be 0");
    try (RemoteService remote = new RemoteService(address)) {
      String usual = remote.isPlain && size == null ? "addThem" : "echo";
      Workload workload =
          Workload.named(
              Objects.requireNonNullElse(function, usual),
              Objects.requireNonNullElse(size, DEFAULT_PAYLOAD_BYTES));
      remote.awaitConnection();
      int usualInFlight = rate == null ? 1 : remote.device.stats().slots();
      Load.Traffic plan =
          new Load.Traffic(
              workload,
              Objects.requireNonNullElse(inFlight, usualInFlight),
              rate == null ? 0 : rate);
      if (!warming.isZero()) {
        // The end of a run takes a new branch, which makes the JIT recompile; a rehearsal does that
        // early.
        Duration rehearsal = Collections.min(List.of(warming, MAX_REHEARSAL));
        Load.run(remote, plan, rehearsal, calls -> {});
        runPhase("warming up", remote, plan, warming);
      }
      Latencies latencies = runPhase("measuring", remote, plan, measuring);
      if (json) {
        printJson(remote, plan, latencies);
      } else {
        printText(remote, plan, latencies);
      }
    }
  }

  private Latencies runPhase(
      String phase, RemoteService remote, Load.Traffic plan, Duration length) {
    PrintWriter err = terminal().err();
    err.println(phase + " for " + Values.format(length.toNanos()));
    AtomicLong before = new AtomicLong();
    return Load.run(
        remote,
        plan,
        length,
        calls ->
            err.printf(
                Locale.ROOT,
                "  %,d calls, %,d in the last second%n",
                calls,
                calls - before.getAndSet(calls)));
  }

  private void printText(RemoteService remote, Load.Traffic plan, Latencies latencies) {
    PrintWriter out = terminal().out();
    out.printf(
        Locale.ROOT,
        "%s of %d bytes at %s over %s, %s %d in flight%n",
        plan.workload().function(),
        plan.workload().payloadBytes(),
        remote.device,
        remote.device.stats().transport(),
        plan.isPaced()
            ? "at a fixed rate, timed from when due, with up to"
            : "in a closed loop with",
        plan.inFlight());
    out.printf(
        Locale.ROOT,
        "%,d calls in %.2f s, all checked: %,.0f calls/s%n%n",
        latencies.calls(),
        latencies.seconds(),
        latencies.callsPerSecond());
    latencies.table().forEach(out::println);
    out.println();
    latencies.histogram().forEach(out::println);
  }

  private void printJson(RemoteService remote, Load.Traffic plan, Latencies latencies) {
    terminal()
        .print(
            String.format(
                Locale.ROOT,
                "{\"address\": %s, \"transport\": \"%s\", \"function\": \"%s\", \"payloadBytes\": %d, \"inFlight\": %d, \"rate\": %s, %s}",
                Tokens.quote(remote.device.toString()),
                remote.device.stats().transport(),
                plan.workload().function(),
                plan.workload().payloadBytes(),
                plan.inFlight(),
                rate,
                latencies.jsonMembers()));
  }

  private static Duration parseTime(String option, String text) {
    Matcher parts = DURATION.matcher(text);
    require(
        parts.matches(),
        option + " cannot be '" + text + "': it takes a time such as 500ms, 10s or 2m");
    double unitNanos =
        switch (Objects.requireNonNullElse(parts.group(2), "s")) {
          case "ms" -> 1e6;
          case "m" -> 60e9;
          default -> 1e9;
        };
    return Duration.ofNanos(Math.round(Double.parseDouble(parts.group(1)) * unitNanos));
  }
}
