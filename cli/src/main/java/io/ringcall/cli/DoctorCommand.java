package io.ringcall.cli;

import io.ringcall.jni.internal.Fabric;
import io.ringcall.jni.internal.RdmaReport;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "doctor",
    header = "Says what this machine can do, and how to mend it.",
    description =
        "Exits with 1 if a transport that the machine should have cannot work. A machine with no RDMA device is healthy.",
    footer = {"%nExample:", "  ringcall doctor --require-rdma"})
final class DoctorCommand extends Subcommand {
  private static final String ROW = "%-5s %-14s %s";

  @Option(names = "--require-rdma", description = "Fails if RDMA is absent, too.")
  boolean requireRdma;

  @Override
  public void run() {
    RdmaReport rdma = RdmaReport.inspect();
    boolean rdmaExpected =
        requireRdma
            || (rdma.ports().isEmpty()
                ? HostChecks.hasRdmaDevice()
                : rdma.ports().stream().anyMatch(port -> port.fabric() != Fabric.OTHER));
    List<Finding> findings = new ArrayList<>();
    findings.add(
        Finding.ok(
            "Java",
            Runtime.version()
                + " on "
                + System.getProperty("os.name")
                + " "
                + System.getProperty("os.arch")));
    findings.addAll(RdmaChecks.of(rdma, rdmaExpected));
    findings.add(HostChecks.sharedMemory());
    findings.add(HostChecks.epoll());
    findings.add(
        HostChecks.cpu(Runtime.getRuntime().availableProcessors(), CpuQuota.cores(Path.of("/"))));
    findings.forEach(this::print);
    List<String> failed =
        findings.stream()
            .filter(finding -> finding.verdict() == Finding.Verdict.FAIL)
            .map(Finding::subject)
            .distinct()
            .toList();
    if (!failed.isEmpty()) {
      throw new CommandFailure("these checks failed: " + String.join(", ", failed));
    }
  }

  private void print(Finding finding) {
    String verdict = finding.verdict().name().toLowerCase(Locale.ROOT);
    terminal().print(ROW.formatted(verdict, finding.subject(), Terminal.oneLine(finding.text())));
    if (!finding.remedy().isEmpty()) {
      terminal().print(ROW.formatted("", "", "remedy: " + finding.remedy()));
    }
  }
}
