package io.ringcall.cli;

import io.ringcall.DeviceCallException;
import io.ringcall.Options;
import io.ringcall.internal.Log;
import io.ringcall.jni.internal.Port;
import io.ringcall.jni.internal.RdmaReport;
import io.ringcall.server.Server;
import io.ringcall.server.Service;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "demo",
    header = "Calls a service over each transport that this machine has.",
    description =
        "Both ends are in this process, and nothing leaves the machine. The latencies are a first look from a cold JVM: bench measures properly.",
    footer = {"%nExample:", "  ringcall demo"})
final class DemoCommand extends Subcommand {
  private static final String ANY_PORT = "://127.0.0.1:0";
  private static final Duration PATIENCE = Duration.ofSeconds(30);

  @Option(
      names = "--millis",
      paramLabel = "N",
      description = "How long to warm up, and then to time, each transport. Default: 300.")
  int millis = 300;

  private final Service service = new BuiltIns().service();
  private final List<String> failed = new ArrayList<>();

  @Override
  public void run() {
    require(millis >= 1, "--millis cannot be " + millis + ": it takes 1 or more");
    String name = "://demo-" + UUID.randomUUID();
    terminal().print("One service and one caller; only the address changes.");
    terminal().print("");
    show("local", name, options());
    show("shm", name, options());
    show("tcp", ANY_PORT, options());
    try {
      show("tls", ANY_PORT, options().sslContext(ThrowawayCertificate.context()));
    } catch (IOException | GeneralSecurityException e) {
      row("tls", "skipped: cannot make a certificate: " + Log.describe(e));
    }
    show("udp", ANY_PORT, options());
    showRdma(RdmaReport.inspect());
    if (!failed.isEmpty()) {
      throw new CommandFailure(
          "the demo failed on " + String.join(", ", failed) + "; try 'ringcall doctor'");
    }
  }

  private void showRdma(RdmaReport report) {
    Optional<Port> best =
        report.ports().stream()
            .max(Comparator.comparing(port -> RdmaChecks.schemesOn(port, report).size()));
    List<String> schemes = best.map(port -> RdmaChecks.schemesOn(port, report)).orElse(List.of());
    if (schemes.isEmpty()) {
      String why =
          report
              .obstacle()
              .map(Log::describe)
              .orElse("no RDMA port can be used; try 'ringcall doctor'");
      row("roce", "skipped: " + why);
      row("cpu-roce", "skipped: it needs RDMA too");
      return;
    }
    Port port = best.orElseThrow();
    Options.Builder options = options().ibDevice(port.device()).ibPort(port.number());
    RdmaChecks.ipv4Of(port).ifPresent(options::localIp);
    show(schemes.get(0), ANY_PORT, options);
    if (schemes.contains("cpu-roce")) {
      show("cpu-roce", ANY_PORT, options.firstCallDelay(Duration.ZERO));
    } else {
      row("cpu-roce", "skipped: " + port.name() + " cannot carry it; try 'ringcall doctor'");
    }
  }

  private void show(String scheme, String place, Options.Builder options) {
    try (Server server =
            Objects.requireNonNull(
                Server.builder(scheme + place).options(options.build()).bind(service).block());
        RemoteService remote = new RemoteService(server.address(), options.build())) {
      Integer answer = remote.device.proxy(BuiltIns.Calculator.class).addThem(19, 23).block();
      Load.Traffic plan = new Load.Traffic(Workload.named("addThem", 0), 1, 0);
      Load.run(remote, plan, Duration.ofMillis(millis), calls -> {});
      Latencies latencies = Load.run(remote, plan, Duration.ofMillis(millis), calls -> {});
      row(
          scheme,
          String.format(
              Locale.ROOT,
              "addThem(19, 23) = %d   median %8.1f us   p99 %8.1f us   %,8d calls",
              answer,
              latencies.microsAt(50),
              latencies.microsAt(99),
              latencies.calls()));
    } catch (DeviceCallException | CommandFailure e) {
      failed.add(scheme + "://");
      row(scheme, "failed: " + Log.describe(e));
    }
  }

  private void row(String scheme, String text) {
    terminal().print("%-12s %s".formatted(scheme + "://", Terminal.oneLine(text)));
  }

  private static Options.Builder options() {
    return Options.builder().timeout(PATIENCE).liveness(PATIENCE).handshakeTimeout(PATIENCE);
  }
}
