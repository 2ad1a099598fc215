package io.ringcall.roce.internal;

import io.ringcall.internal.config.Scheme;
import io.ringcall.internal.config.Scheme.Trait;
import io.ringcall.internal.config.Settings;
import io.ringcall.internal.link.Acceptor;
import io.ringcall.internal.link.Attempt;
import io.ringcall.internal.link.Dialer;
import io.ringcall.internal.link.Endpoint;
import io.ringcall.internal.loop.EventLoop;
import io.ringcall.internal.loop.Loops;
import io.ringcall.internal.service.HandlerTable;
import io.ringcall.internal.service.WarmingTransport;
import io.ringcall.tcp.internal.TcpTransport;
import java.util.List;
import reactor.core.publisher.Mono;

/**
 * {@code roce://}, {@code rdma://} and {@code cpu-roce://}. Nothing native is loaded until one of
 * them is used.
 */
public final class RoceTransport implements WarmingTransport {
  static final Scheme ROCE =
      new Scheme("roce", RoceOptions.NATIVE, Trait.NETWORK, Trait.NATIVE, Trait.OPTIONAL_TLS);
  static final Scheme RDMA =
      new Scheme("rdma", RoceOptions.NATIVE, Trait.NETWORK, Trait.NATIVE, Trait.OPTIONAL_TLS);
  static final Scheme CPU_ROCE =
      new Scheme(
          "cpu-roce",
          RoceOptions.PLAIN,
          Trait.NETWORK,
          Trait.PLAIN,
          Trait.UNRELIABLE,
          Trait.RERUNS_AFTER_LOSS);

  private static final String FAMILY = "roce";

  public RoceTransport() {}

  @Override
  public List<Scheme> schemes() {
    return List.of(ROCE, RDMA, CPU_ROCE);
  }

  @Override
  public EventLoop acquireLoop(Settings settings, int index) {
    if (settings.scheme() == CPU_ROCE) {
      Geometry.of(settings);
    } else {
      TcpTransport.prepare(settings);
    }
    return Loops.acquire(settings.loopSpec(FAMILY, index), RoceDriver::new);
  }

  @Override
  public Attempt connect(EventLoop loop, Endpoint endpoint, Dialer dialer) {
    LinkSetUp opening =
        endpoint.settings().scheme() != CPU_ROCE
            ? new NativeDial(loop, endpoint, dialer)
            : new RendezvousDial(loop, endpoint, dialer);
    opening.start();
    return opening;
  }

  @Override
  public void listen(EventLoop loop, Endpoint endpoint, Acceptor acceptor) {
    if (endpoint.settings().scheme() != CPU_ROCE) {
      new NativeListener(loop, endpoint, acceptor).start();
    } else if (servesFpga(endpoint.settings())) {
      FpgaListener.start(loop, endpoint, acceptor);
    } else {
      RendezvousListener.start(loop, endpoint, acceptor);
    }
  }

  @Override
  public boolean needsWarmUp(Settings settings) {
    return servesFpga(settings);
  }

  @Override
  public Mono<Void> warmUp(Settings settings, HandlerTable handlers, boolean intercepted) {
    return new FpgaWarmUp(settings, intercepted).run(handlers);
  }

  private static boolean servesFpga(Settings settings) {
    return settings.find(RoceOptions.PEER_IP).isPresent();
  }
}
