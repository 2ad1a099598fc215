package io.ringcall.server;

import io.ringcall.Options;
import io.ringcall.internal.Log;
import io.ringcall.internal.config.Option;
import io.ringcall.internal.config.Settings;
import io.ringcall.internal.link.Listener;
import io.ringcall.internal.transport.Transports;
import io.ringcall.internal.wire.Welcome;
import java.net.InetAddress;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/**
 * An FPGA has no flow control, so the pauses of a cold JVM would overrun its ring. Before such a
 * server tells its queue pair, a throwaway one with a {@link StandIn} service takes calls from this
 * process: through the same RDMA device if that can reach itself, and else over loopback UDP.
 */
final class WarmUp {
  private final Settings settings;
  private final boolean needed;
  private final boolean intercepted;
  private volatile Service served = Service.EMPTY;

  WarmUp(Settings settings, List<ServerInterceptor> interceptors) {
    this.settings = settings;
    this.needed = find("peer-ip").isPresent();
    this.intercepted = !interceptors.isEmpty();
  }

  /** Notes the service that the FPGA is given, so that the user is not asked for a second. */
  Function<? super Caller, Service> noting(Function<? super Caller, Service> services) {
    if (!needed) {
      return services;
    }
    return (Caller caller) -> {
      Service service = services.apply(caller);
      served = service;
      return service;
    };
  }

  /** Passes the listener on once the path is warm. A warm-up that fails is only logged. */
  CompletableFuture<Listener> after(CompletableFuture<Listener> listening) {
    return needed
        ? listening.thenCompose(listener -> run().thenReturn(listener).toFuture())
        : listening;
  }

  private Mono<Long> run() {
    return Mono.fromCallable(() -> StandIn.of(served))
        .subscribeOn(Schedulers.boundedElastic())
        .flatMap(
            standIn ->
                rehearse("cpu-roce", standIn)
                    .onErrorResume(
                        e -> {
                          Log.info("warming up for the FPGA without RDMA: " + Log.describe(e));
                          return rehearse("udp", standIn);
                        }))
        .doOnNext(calls -> Log.debug("warmed up for the FPGA with " + calls + " calls"))
        .doOnError(e -> Log.warn("the FPGA's first calls will be slow: " + Log.describe(e)))
        .onErrorComplete();
  }

  /** Gives the number of calls that were answered, once the throwaway server has gone. */
  Mono<Long> rehearse(String scheme, Service standIn) {
    Options options = throwawayOptions();
    Server.Builder builder = Server.builder(scheme + "://127.0.0.1:0").options(options);
    if (intercepted) {
      builder.interceptor(
          new ServerInterceptor() {
            @Override
            public <R> Flux<R> intercept(IncomingCall call, Flux<R> next) {
              return next;
            }
          });
    }
    int[] functionIds = standIn.handlers().listing().stream().mapToInt(Welcome.Entry::id).toArray();
    return Mono.usingWhen(
        builder.bind(standIn),
        server -> WarmUpCaller.call(server.address(), options, functionIds),
        Server::closeGracefully);
  }

  private Optional<?> find(String name) {
    return settings.find(Transports.catalog().option(name));
  }

  private Options throwawayOptions() {
    Options.Builder options =
        Options.builder()
            .loop("warm-up")
            .handshakeTimeout(settings.get(Option.HANDSHAKE_TIMEOUT))
            .firstCallDelay(Duration.ZERO)
            .grace(Duration.ZERO);
    for (String name : List.of("ib-device", "ib-port", "gid-index", "mtu")) {
      find(name).ifPresent(value -> options.set(name, value.toString()));
    }
    find("local-ip").map(ip -> ((InetAddress) ip).getHostAddress()).ifPresent(options::localIp);
    return options.build();
  }
}
