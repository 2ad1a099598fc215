package io.ringcall.roce.internal;

import io.ringcall.DeviceFunction;
import io.ringcall.Options;
import io.ringcall.internal.Log;
import io.ringcall.internal.config.Option;
import io.ringcall.internal.config.Settings;
import io.ringcall.internal.service.HandlerTable;
import io.ringcall.server.IncomingCall;
import io.ringcall.server.Server;
import io.ringcall.server.ServerInterceptor;
import java.net.InetAddress;
import java.time.Duration;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/**
 * An FPGA has no flow control, so the pauses of a cold JVM would overrun its ring. Before such a
 * server tells its queue pair, a throwaway one with a {@link WarmUpService} takes calls from this
 * process: through the same RDMA device if that can reach itself, and else over loopback UDP.
 */
final class FpgaWarmUp {
  private final Settings settings;
  private final boolean intercepted;

  FpgaWarmUp(Settings settings, boolean intercepted) {
    this.settings = settings;
    this.intercepted = intercepted;
  }

  /** Completes once the path is warm. A warm-up that fails is only logged. */
  Mono<Void> run(HandlerTable real) {
    return Mono.fromCallable(() -> WarmUpService.imitating(real))
        .subscribeOn(Schedulers.boundedElastic())
        .flatMap(
            imitation ->
                rehearse(RoceTransport.CPU_ROCE.name(), imitation)
                    .onErrorResume(
                        e -> {
                          Log.info("warming up for the FPGA without RDMA: " + Log.describe(e));
                          return rehearse("udp", imitation);
                        }))
        .doOnNext(calls -> Log.debug("warmed up for the FPGA with " + calls + " calls"))
        .doOnError(e -> Log.warn("the FPGA's first calls will be slow: " + Log.describe(e)))
        .onErrorComplete()
        .then();
  }

  /** Gives the number of calls that were answered, once the throwaway server has gone. */
  Mono<Long> rehearse(String scheme, WarmUpService imitation) {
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
    int[] functionIds = imitation.functions().stream().mapToInt(DeviceFunction::id).toArray();
    return Mono.usingWhen(
        builder.bind(imitation.service()),
        server -> WarmUpCaller.call(server.address(), options, functionIds),
        Server::closeGracefully);
  }

  private Options throwawayOptions() {
    Options.Builder options =
        Options.builder()
            .loop("warm-up")
            .handshakeTimeout(settings.get(Option.HANDSHAKE_TIMEOUT))
            .firstCallDelay(Duration.ZERO)
            .grace(Duration.ZERO);
    settings.find(RoceOptions.IB_DEVICE).ifPresent(options::ibDevice);
    settings.find(RoceOptions.IB_PORT).ifPresent(options::ibPort);
    settings.find(RoceOptions.GID_INDEX).ifPresent(options::gidIndex);
    settings.find(RoceOptions.MTU).ifPresent(options::mtu);
    settings
        .find(RoceOptions.LOCAL_IP)
        .map(InetAddress::getHostAddress)
        .ifPresent(options::localIp);
    return options.build();
  }
}
