package io.ringcall.cli;

import io.ringcall.internal.Log;
import io.ringcall.jni.internal.Fabric;
import io.ringcall.jni.internal.Gid;
import io.ringcall.jni.internal.Port;
import io.ringcall.jni.internal.RdmaReport;
import io.ringcall.jni.internal.VerbsException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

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
        .ifPresent(
            cause ->
                findings.add(
                    of(cause, absence, report.hasLibrary() ? "RDMA devices" : "RDMA library")));
    boolean anyUsable =
        report.ports().stream().anyMatch(port -> !schemesOn(port, report).isEmpty());
    for (Port port : report.ports()) {
      findings.addAll(ofPort(port, report, anyUsable ? Finding.Verdict.WARN : absence));
    }
    report.lockedMemoryLimit().ifPresent(limit -> findings.add(ofLockedMemory(limit, anyUsable)));
    return findings;
  }

  /** The schemes that work on a port. */
  static List<String> schemesOn(Port port, RdmaReport report) {
    boolean sound = !report.shortcomings().containsKey(port);
    if (!port.isActive()) {
      return List.of();
    }
    return switch (port.fabric()) {
      case ROCE -> {
        if (sound && ipv4Of(port).isPresent()) {
          yield List.of("roce", "rdma", "cpu-roce");
        }
        yield hasAddress(port) ? List.of("roce", "rdma") : List.of();
      }
      case INFINIBAND -> List.of("rdma");
      case IWARP -> sound && hasAddress(port) ? List.of("rdma") : List.of();
      case OTHER -> List.of();
    };
  }

  static Optional<String> ipv4Of(Port port) {
    return addressesOf(port).filter(Gid::isIpv4).map(Gid::toString).findFirst();
  }

  private static boolean hasAddress(Port port) {
    return addressesOf(port).findAny().isPresent();
  }

  private static Stream<Gid> addressesOf(Port port) {
    return port.fabric() == Fabric.ROCE
        ? port.gids().stream().filter(port::owns).map(Port.GidEntry::gid)
        : port.addresses().stream();
  }

  /** The exception's last clause is its remedy. */
  private static Finding of(VerbsException cause, Finding.Verdict verdict, String subject) {
    String[] parts = Log.describe(cause).split("; (?=[^;]*$)", 2);
    return new Finding(verdict, subject, parts[0], parts.length > 1 ? parts[1] : "");
  }

  private static List<Finding> ofPort(Port port, RdmaReport report, Finding.Verdict ifUnusable) {
    if (port.fabric() == Fabric.OTHER) {
      return List.of(
          new Finding(
              ifUnusable,
              port.name(),
              "it is on a vendor's own fabric, such as EFA, and not on RoCE, InfiniBand or iWARP",
              "use tcp://"));
    }
    if (!port.isActive()) {
      return List.of(
          new Finding(
              ifUnusable,
              port.name(),
              port.fabric() + ", and its state is " + port.state(),
              port.fabric() == Fabric.INFINIBAND
                  ? "check the cable, and that a subnet manager such as opensm runs"
                  : "check the cable, find the interface with `rdma link`, and run `ip link set INTERFACE up`"));
    }
    List<String> schemes = schemesOn(port, report);
    List<Finding> findings = new ArrayList<>();
    String carried =
        schemes.stream().map(scheme -> scheme + "://").collect(Collectors.joining(", "));
    findings.add(
        Finding.ok(
            port.name(),
            "active, " + port.fabric() + (schemes.isEmpty() ? "" : "; it carries " + carried)));
    findings.add(ofAddresses(port, ifUnusable));
    VerbsException shortcoming = report.shortcomings().get(port);
    if (shortcoming != null) {
      findings.add(
          of(shortcoming, schemes.isEmpty() ? ifUnusable : Finding.Verdict.WARN, port.name()));
    } else if (port.fabric() == Fabric.ROCE) {
      findings.add(ofMtu(port));
    }
    return findings;
  }

  private static Finding ofAddresses(Port port, Finding.Verdict ifUnusable) {
    String text = port.describeAddresses();
    String remedy = "run `ip address add ADDRESS/PREFIX dev INTERFACE`";
    if (port.fabric() != Fabric.INFINIBAND && !hasAddress(port)) {
      String lack =
          port.fabric() == Fabric.ROCE ? "none is RoCE v2 and this process's" : "iWARP needs one";
      return new Finding(ifUnusable, port.name(), text + ": " + lack, remedy);
    }
    return port.fabric() == Fabric.ROCE && ipv4Of(port).isEmpty()
        ? new Finding(
            Finding.Verdict.WARN, port.name(), text + ": cpu-roce:// needs an IPv4 one", remedy)
        : Finding.ok(port.name(), text);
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
