package io.ringcall.cli;

import io.ringcall.DeviceCallException;
import io.ringcall.Options;
import io.ringcall.internal.Log;
import io.ringcall.internal.transport.Transports;
import io.ringcall.internal.wire.PlainFrame;
import io.ringcall.server.Caller;
import io.ringcall.server.Server;
import io.ringcall.server.ServerStats;
import io.ringcall.server.Service;
import java.time.Duration;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import reactor.core.publisher.Mono;

@Command(
    name = "cudaq-daemon",
    header = "Stands in for CUDA-Q's cpu_roce_test_daemon, or its FPGA bridge.",
    description =
        "Serves addThem, noop, accumulate, sum and rpc_increment over cpu-roce://. The rendezvous listens on 127.0.0.1 and on --local-ip.",
    footer = {
      "%nExample:",
      "  ringcall cudaq-daemon --device=mlx5_0 --local-ip=10.0.0.2",
      "  ringcall cudaq-daemon --qp_config=hsb_fpga --device=mlx5_0 \\",
      "      --local-ip=192.168.0.1 --peer-ip=192.168.0.2"
    })
final class CudaqDaemonCommand extends Subcommand {
  private static final String LOOPBACK = "127.0.0.1";
  private static final String RENDEZVOUS = "rendezvous";
  private static final String FPGA = "hsb_fpga";
  private static final int PORT_ATTEMPTS = 5;

  @Option(
      names = "--device",
      paramLabel = "NAME",
      description = "The RDMA device. Default: ${DEFAULT-VALUE}.")
  String device = "mlx5_0";

  @Option(
      names = "--local-ip",
      paramLabel = "IP",
      description = "Its IPv4 address. Default: ${DEFAULT-VALUE}.")
  String localIp = "10.0.0.2";

  @Option(
      names = {"--rendezvous-port", "--port"},
      paramLabel = "PORT",
      description = "Default: 0, any free port.")
  int port;

  @Option(
      names = {"--num-pages", "--num-slots"},
      paramLabel = "N",
      description = "The ring's slots, a power of two. Default: ${DEFAULT-VALUE}.")
  int slots = 64;

  @Option(
      names = {"--page-size", "--slot-size"},
      paramLabel = "BYTES",
      description = "The size of a slot. Default: ${DEFAULT-VALUE}.")
  int slotSize = 384;

  @Option(
      names = "--payload-size",
      paramLabel = "BYTES",
      description =
          "For an FPGA, makes --frame-size 24 more than this. Other callers get each result whole.")
  @Nullable Integer payloadSize;

  @Option(
      names = "--timeout",
      paramLabel = "SECONDS",
      description =
          "How long to serve, from the first connection; 0 for no end. Default: ${DEFAULT-VALUE}.")
  int timeoutSeconds = 60;

  @Option(
      names = {"--qp_config", "--qp-config"},
      paramLabel = "MODE",
      description = "rendezvous, the default, or hsb_fpga.")
  String mode = RENDEZVOUS;

  @Option(names = "--peer-ip", paramLabel = "IP", description = "The FPGA's IPv4 address.")
  @Nullable String peerIp;

  @Option(
      names = "--remote-qp",
      paramLabel = "N",
      description = "The FPGA's queue pair. Default: ${DEFAULT-VALUE}.")
  String remoteQp = "2";

  @Option(
      names = "--frame-size",
      paramLabel = "BYTES",
      description = "The length of each reply to an FPGA. Default: 0, a whole slot.")
  int frameSize;

  private final DaemonFunctions functions = new DaemonFunctions();

  @Override
  boolean showsLog() {
    return true;
  }

  @Override
  public void run() {
    Options options = options();
    CompletableFuture<Void> stop = terminal().stopRequests().toFuture();
    CompletableFuture<Void> connected = new CompletableFuture<>();
    try (Servers servers =
        mode.equals(FPGA) ? bindForFpga(options, connected) : bindRendezvous(options, connected)) {
      Mono<?> timeUp =
          timeoutSeconds == 0
              ? Mono.never()
              : Mono.fromFuture(connected).then(Mono.delay(Duration.ofSeconds(timeoutSeconds)));
      servers.serveUntil(Mono.firstWithSignal(Mono.fromFuture(stop), timeUp));
      terminal().out().println("Packets dispatched: " + functions.dispatched());
      if (mode.equals(FPGA)) {
        terminal().out().println("Overruns: " + servers.all().get(0).stats().overruns());
      }
    }
  }

  /** Checks the flags here, so that an error names the flag and not the option behind it. */
  Options options() {
    require(
        mode.equals(RENDEZVOUS) || mode.equals(FPGA),
        "--qp_config cannot be %s: it takes %s or %s".formatted(mode, RENDEZVOUS, FPGA));
    require(
        mode.equals(FPGA) == (peerIp != null),
        "--qp_config=hsb_fpga and --peer-ip need each other");
    require(
        port >= 0 && port <= 0xFFFF,
        "--rendezvous-port (--port) cannot be " + port + ": it takes 0 to 65535");
    require(
        Integer.bitCount(slots) == 1 && slots > 0 && slots <= 4096,
        "--num-pages (--num-slots) cannot be "
            + slots
            + ": it takes a power of two from 1 to 4096");
    require(timeoutSeconds >= 0, "--timeout cannot be " + timeoutSeconds + ": it takes 0 or more");
    Options.Builder options = Options.builder().slots(slots);
    set(options, "--device", "ib-device", device);
    set(options, "--local-ip", "local-ip", localIp);
    set(options, "--page-size (--slot-size)", "slot-size", slotSize);
    int room = slotSize - PlainFrame.HEADER_LENGTH;
    require(
        payloadSize == null || (payloadSize >= 0 && payloadSize <= room),
        "--payload-size cannot be %d: it takes 0 to %d, the room in a slot"
            .formatted(payloadSize, room));
    if (peerIp != null) {
      set(options, "--peer-ip", "peer-ip", peerIp);
      set(options, "--remote-qp", "remote-qp", remoteQp);
      set(
          options,
          "--frame-size",
          "frame-size",
          frameSize == 0 && payloadSize != null
              ? PlainFrame.HEADER_LENGTH + payloadSize
              : frameSize);
    }
    return options.build();
  }

  private static void set(Options.Builder options, String flag, String option, Object value) {
    try {
      options.set(option, value.toString());
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(Log.describe(e).replace("option " + option, flag), e);
    }
  }

  private Servers bindRendezvous(Options options, CompletableFuture<Void> connected) {
    Service service = functions.service();
    Function<Caller, Service> onCaller =
        caller -> {
          connected.complete(null);
          return service;
        };
    // A port that was free on loopback may be taken on the other address.
    for (int attempt = 1; ; attempt++) {
      Servers servers = new Servers();
      Server first = servers.bind(at(LOOPBACK, port, options).bind(onCaller));
      int realPort = Transports.locate(first.address()).addresses().get(0).port();
      try {
        if (!localIp.equals(LOOPBACK)) {
          servers.bind(at(localIp, realPort, options).bind(onCaller));
        }
        terminal().out().println("CPU_ROCE_DAEMON_READY port=" + realPort + " roce_ip=" + localIp);
        return servers;
      } catch (DeviceCallException e) {
        servers.close();
        if (port != 0 || attempt == PORT_ATTEMPTS) {
          throw e;
        }
      }
    }
  }

  private Servers bindForFpga(Options options, CompletableFuture<Void> connected) {
    Servers servers = new Servers();
    ServerStats stats = servers.bind(at(localIp, port, options).bind(functions.service())).stats();
    connected.complete(null);
    int queuePair = stats.queuePair().orElseThrow();
    long key = stats.remoteKey().orElseThrow();
    terminal()
        .out()
        .println(
            String.format(
                Locale.ROOT,
                """
                transport=cpu_roce qp_config=hsb_fpga peer_ip=%s qp=0x%x rkey=%d buffer_addr=0x0
                === Bridge Ready ===
                  QP Number: 0x%x
                  RKey: %d
                  Buffer Addr: 0x0""",
                peerIp,
                queuePair,
                key,
                queuePair,
                key));
    return servers;
  }

  private static Server.Builder at(String host, int port, Options options) {
    return Server.builder("cpu-roce://" + host + ":" + port).options(options);
  }
}
