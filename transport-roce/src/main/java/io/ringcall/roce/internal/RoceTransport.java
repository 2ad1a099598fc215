package io.ringcall.roce.internal;

import io.ringcall.internal.config.Option;
import io.ringcall.internal.config.Scheme;
import io.ringcall.internal.config.Settings;
import io.ringcall.internal.link.Acceptor;
import io.ringcall.internal.link.Attempt;
import io.ringcall.internal.link.Dialer;
import io.ringcall.internal.link.Endpoint;
import io.ringcall.internal.link.Transport;
import io.ringcall.internal.loop.EventLoop;
import io.ringcall.internal.loop.Loops;
import io.ringcall.tcp.internal.TcpTransport;
import java.util.Set;

/** {@code roce://} and {@code cpu-roce://}. Nothing native is loaded until one of them is used. */
public final class RoceTransport implements Transport {
  private static final String FAMILY = "roce";

  public RoceTransport() {}

  @Override
  public Set<String> schemes() {
    return Set.of(Scheme.ROCE.toString(), Scheme.CPU_ROCE.toString());
  }

  @Override
  public EventLoop acquireLoop(Settings settings, int index) {
    if (settings.scheme() == Scheme.CPU_ROCE) {
      Geometry.of(settings);
    } else {
      TcpTransport.prepare(settings);
    }
    return Loops.acquire(settings.loopSpec(FAMILY, index), RoceDriver::new);
  }

  @Override
  public Attempt connect(EventLoop loop, Endpoint endpoint, Dialer dialer) {
    Opening opening =
        endpoint.settings().scheme() == Scheme.ROCE
            ? new NativeDial(loop, endpoint, dialer)
            : new RendezvousDial(loop, endpoint, dialer);
    opening.start();
    return opening;
  }

  @Override
  public void listen(EventLoop loop, Endpoint endpoint, Acceptor acceptor) {
    if (endpoint.settings().scheme() == Scheme.ROCE) {
      new NativeListener(loop, endpoint, acceptor).start();
    } else if (endpoint.settings().find(Option.PEER_IP).isPresent()) {
      FpgaListener.start(loop, endpoint, acceptor);
    } else {
      RendezvousListener.start(loop, endpoint, acceptor);
    }
  }
}
