package io.ringcall.benchmarks.report;

/** The README's table. */
record Headline(Suite duel, Suite tcp, Suite gateway) {
  boolean isComplete() {
    return !duel.isEmpty() && !tcp.isEmpty() && !gateway.isEmpty();
  }

  String table() {
    Table table = new Table("", "One at a time", "64 at a time");
    Suite busy = duel.where("row", "mono-64");
    table.add(
        "`shm://`, a `Mono` for each call",
        shmRoundTrip("mono-1"),
        "%s million calls/s: %s Aeron's time"
            .formatted(Table.figure(1e3 / busy.medianOf("ns")), Table.times(busy.byRun("ratio"))));
    table.add("`shm://`, a blocking call", shmRoundTrip("block"), "");
    Suite single = tcp.peer("ringcall-tcp", 1);
    table.add(
        "`tcp://`",
        "%s µs: %s bare spinning Netty's time"
            .formatted(
                Table.figure(single.medianOf("p50_us")),
                Table.times(single.over(tcp.peer("netty-epoll-spin", 1), "p50_us"))),
        "%s million calls/s: %s RSocket's rate, %s gRPC's"
            .formatted(
                Table.figure(tcp.peer("ringcall-tcp", 64).medianOf("calls_per_s") / 1e6),
                tcpRateOver("rsocket"),
                tcpRateOver("grpc")));
    table.add("A WebFlux gateway on `tcp://`", gatewayRate(1), gatewayRate(64));
    return table.toString();
  }

  private String shmRoundTrip(String row) {
    Suite own = duel.where("row", row);
    return "%s µs: %s the time of Aeron IPC's bare messages"
        .formatted(Table.figure(own.medianOf("ns") / 1e3), Table.times(own.byRun("ratio")));
  }

  private String tcpRateOver(String peer) {
    return Table.times(tcp.peer("ringcall-tcp", 64).over(tcp.peer(peer, 64), "calls_per_s"));
  }

  private String gatewayRate(int connections) {
    Suite own = gateway.backend("ringcall-tcp", connections);
    return "%s requests/s: %s its rate on gRPC"
        .formatted(
            Table.figure(own.medianOf("requests_per_s")),
            Table.times(own.over(gateway.backend("grpc", connections), "requests_per_s")));
  }
}
