package io.ringcall.cli;

import io.ringcall.internal.Log;
import io.ringcall.jni.internal.Port;
import io.ringcall.jni.internal.RdmaReport;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** What {@code doctor} says of RDMA. */
final class RdmaChecks {
  /** One connection on defaults locks a ring each way, and its queues. */
  private static final long CONNECTION_BYTES = 2 << 20;

  private static final long AMPLE_BYTES = 64 << 20;
  private static final int CUDAQ_MTU = 4096;

  private RdmaChecks() {}

  /** Judges a report. Missing RDMA is a failure only if it is {@code expected}. */
  static List<Finding> of(RdmaReport report, boolean expected) {
    List<Finding> findings = new ArrayList<>();
    if (report.hasLibrary()) {
      findings.add(Finding.ok("RDMA library", "the shim and libibverbs are loaded"));
    }
    Finding.Verdict absence = expected ? Finding.Verdict.FAIL : Finding.Verdict.NOTE;
    report
        .obstacle()
        .map(Log::describe)
        .map(why -> why.split("; (?=[^;]*$)", 2))
        .ifPresent(
            parts ->
                findings.add(
                    new Finding(
                        absence,
                        report.hasLibrary() ? "RDMA devices" : "RDMA library",
                        parts[0],
                        parts.length > 1 ? parts[1] : "")));
    boolean anyUsable = report.ports().stream().anyMatch(RdmaChecks::isUsable);
    for (Port port : report.ports()) {
      findings.addAll(ofPort(port, anyUsable ? Finding.Verdict.WARN : absence));
    }
    report.lockedMemoryLimit().ifPresent(limit -> findings.add(ofLockedMemory(limit, anyUsable)));
    return findings;
  }

  static boolean isUsable(Port port) {
    return port.ethernet()
        && port.isActive()
        && port.gids().stream().anyMatch(Port.GidEntry::roceV2);
  }

  static Optional<String> ipv4Of(Port port) {
    return port.gids().stream()
        .filter(entry -> entry.roceV2() && entry.gid().isIpv4())
        .map(entry -> entry.gid().toString())
        .findFirst();
  }

  private static List<Finding> ofPort(Port port, Finding.Verdict ifUnusable) {
    if (!port.ethernet()) {
      return List.of(
          new Finding(
              ifUnusable,
              port.name(),
              "its link is InfiniBand, and RoCE needs Ethernet",
              "switch the port to Ethernet with the vendor's tool, if the card can"));
    }
    if (!port.isActive()) {
      return List.of(
          new Finding(
              ifUnusable,
              port.name(),
              "its state is " + port.state(),
              "check the cable, find the interface with `rdma link`, and run `ip link set INTERFACE up`"));
    }
    return List.of(
        Finding.ok(port.name(), "active, Ethernet"), ofGids(port, ifUnusable), ofMtu(port));
  }

  private static Finding ofGids(Port port, Finding.Verdict ifUnusable) {
    String table = "GIDs " + port.gids();
    if (ipv4Of(port).isPresent()) {
      return Finding.ok(port.name(), table);
    }
    String remedy = "run `ip address add ADDRESS/PREFIX dev INTERFACE`";
    return isUsable(port)
        ? new Finding(
            Finding.Verdict.WARN, port.name(), table + ": cpu-roce:// needs an IPv4 one", remedy)
        : new Finding(ifUnusable, port.name(), table + ": none is RoCE v2", remedy);
  }

  private static Finding ofMtu(Port port) {
    String text = "MTU " + port.mtu();
    return port.mtu() >= CUDAQ_MTU
        ? Finding.ok(port.name(), text)
        : new Finding(
            Finding.Verdict.WARN,
            port.name(),
            text + ", and CUDA-Q assumes " + CUDAQ_MTU,
            "run `ip link set INTERFACE mtu 4200` at both ends, or keep slot-size within "
                + port.mtu()
                + " on cpu-roce://");
  }

  private static Finding ofLockedMemory(long limitBytes, boolean hasRdma) {
    String text =
        limitBytes == Long.MAX_VALUE ? "no limit" : "the limit is " + Finding.size(limitBytes);
    if (limitBytes >= AMPLE_BYTES) {
      return Finding.ok("locked memory", text);
    }
    Finding.Verdict withRdma =
        limitBytes < CONNECTION_BYTES ? Finding.Verdict.FAIL : Finding.Verdict.WARN;
    return new Finding(
        hasRdma ? withRdma : Finding.Verdict.NOTE,
        "locked memory",
        text
            + ", and an RDMA connection locks up to "
            + Finding.size(CONNECTION_BYTES)
            + " on defaults",
        "run `ulimit -l unlimited`; systemd: LimitMEMLOCK=infinity; Docker: --ulimit memlock=-1");
  }
}
