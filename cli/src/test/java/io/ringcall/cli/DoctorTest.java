package io.ringcall.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import io.ringcall.jni.internal.Fabric;
import io.ringcall.jni.internal.Gid;
import io.ringcall.jni.internal.Port;
import io.ringcall.jni.internal.RdmaReport;
import io.ringcall.jni.internal.VerbsException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("rehearsal")
class DoctorTest {
  private static final Port.GidEntry IPV4 = new Port.GidEntry(1, true, Gid.ofIpv4(0xC0000201));
  private static final Port.GidEntry LINK_LOCAL =
      new Port.GidEntry(0, true, new Gid(0xFE80L << 48, 1));
  private static final Port GOOD = port(Fabric.ROCE, "active", 4096, LINK_LOCAL, IPV4);
  private static final Port DOWN = port(Fabric.ROCE, "down", 4096);

  @TempDir Path root;

  @Test
  void aMachineWithoutRdmaIsHealthyUnlessItIsRequired() {
    assumeFalse(HostChecks.hasRdmaDevice());
    assertThat(String.join("\n", Run.line("doctor").lines()))
        .contains("note  RDMA", "remedy: ", "shared memory", "epoll", "CPU");
    Run required = Run.line("doctor --require-rdma");
    assertThat(required.status()).isEqualTo(1);
    assertThat(required.out()).contains("fail  RDMA");
    assertThat(required.err()).hasLineCount(1);
  }

  @Test
  void judgesPorts() {
    assertThat(complaints(Long.MAX_VALUE, GOOD)).isEmpty();
    assertThat(complaints(Long.MAX_VALUE, DOWN)).contains("FAIL", "ip link set INTERFACE up");
    assertThat(complaints(Long.MAX_VALUE, GOOD, DOWN)).contains("WARN").doesNotContain("FAIL");
    assertThat(complaints(Long.MAX_VALUE, port(Fabric.ROCE, "active", 4096)))
        .contains("FAIL", "none is RoCE v2");
    assertThat(complaints(Long.MAX_VALUE, port(Fabric.ROCE, "active", 1024, LINK_LOCAL)))
        .contains("needs an IPv4", "MTU 1024", "mtu 4200")
        .doesNotContain("FAIL");
  }

  @Test
  void namesEachFabricAndWhatWorksOnIt() {
    Port iwarp = port(Fabric.IWARP, "active", 1024, IPV4);
    Port infiniband = port(Fabric.INFINIBAND, "active", 2048);
    assertThat(findings(GOOD, Map.of())).contains("RoCE; it carries roce://, rdma://, cpu-roce://");
    assertThat(findings(iwarp, Map.of())).contains("iWARP; it carries rdma://,", "192.0.2.1");
    assertThat(findings(infiniband, Map.of())).contains("InfiniBand; it carries rdma://,", "LID");
    assertThat(complaints(Long.MAX_VALUE, iwarp, infiniband)).isEmpty();

    assertThat(complaints(Long.MAX_VALUE, port(Fabric.IWARP, "active", 1024)))
        .contains("FAIL", "ip address add");
    assertThat(complaints(Long.MAX_VALUE, port(Fabric.INFINIBAND, "initialising", 256)))
        .contains("opensm");
    assertThat(complaints(Long.MAX_VALUE, port(Fabric.OTHER, "active", 4096)))
        .contains("EFA", "tcp://")
        .doesNotContain("Ethernet");

    VerbsException lack =
        new VerbsException(VerbsException.Problem.UNSUPPORTED, "it lacks this; do that");
    assertThat(findings(GOOD, Map.of(GOOD, lack)))
        .contains("WARN", "it lacks this", "remedy=do that")
        .doesNotContain("cpu-roce://", "FAIL");
    assertThat(findings(iwarp, Map.of(iwarp, lack))).contains("FAIL").doesNotContain("rdma://");
  }

  @Test
  void judgesMemory() {
    assertThat(complaints(64 << 10, GOOD)).contains("FAIL", "64 KiB", "ulimit -l");
    assertThat(complaints(8 << 20, GOOD)).contains("WARN", "8 MiB");
    assertThat(HostChecks.sharedMemory(root, 1 << 20).verdict()).isEqualTo(Finding.Verdict.FAIL);
    assertThat(HostChecks.sharedMemory(root, 64 << 20).remedy()).contains("--shm-size");
    assertThat(HostChecks.sharedMemory(root, 1 << 30).verdict()).isEqualTo(Finding.Verdict.OK);
  }

  @Test
  void findsTheTightestQuotaOfCgroupV2() throws IOException {
    assertThat(CpuQuota.cores(root)).isEmpty();
    write("proc/self/cgroup", "0::/pods/one");
    write("sys/fs/cgroup/pods/one/cpu.max", "max 100000");
    assertThat(CpuQuota.cores(root)).isEmpty();
    write("sys/fs/cgroup/pods/cpu.max", "50000 100000");
    write("sys/fs/cgroup/cpu.max", "400000 100000");
    assertThat(CpuQuota.cores(root)).contains(0.5);
    assertThat(HostChecks.cpu(8, CpuQuota.cores(root)).remedy()).contains("idle=sleep");
    assertThat(HostChecks.cpu(8, Optional.of(4.0)).verdict()).isEqualTo(Finding.Verdict.OK);
  }

  @Test
  void findsAContainersQuotaOfCgroupV1() throws IOException {
    write("proc/self/cgroup", "5:cpuset:/\n4:cpu,cpuacct:/docker/hidden\n0::/");
    write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000");
    write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "-1");
    assertThat(CpuQuota.cores(root)).isEmpty();
    write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "150000");
    assertThat(CpuQuota.cores(root)).contains(1.5);
  }

  private static Port port(Fabric fabric, String state, int mtu, Port.GidEntry... gids) {
    List<Gid> addresses = Arrays.stream(gids).map(Port.GidEntry::gid).toList();
    return new Port("a", 1, fabric, state, mtu, List.of(gids), addresses, Port.Subnet.NONE);
  }

  private static String findings(Port port, Map<Port, VerbsException> shortcomings) {
    return RdmaChecks.of(
            new RdmaReport(Optional.empty(), List.of(port), shortcomings, OptionalLong.empty()),
            true)
        .toString();
  }

  private static String complaints(long lockedMemoryLimit, Port... ports) {
    RdmaReport report =
        new RdmaReport(
            Optional.empty(), List.of(ports), Map.of(), OptionalLong.of(lockedMemoryLimit));
    return RdmaChecks.of(report, true).stream()
        .filter(finding -> finding.verdict() != Finding.Verdict.OK)
        .map(Finding::toString)
        .collect(Collectors.joining("\n"));
  }

  private void write(String file, String text) throws IOException {
    Files.createDirectories(root.resolve(file).getParent());
    Files.writeString(root.resolve(file), text + "\n");
  }
}
