package io.ringcall.tcp.internal;

import io.ringcall.internal.config.Scheme;
import io.ringcall.internal.config.Scheme.Trait;
import io.ringcall.internal.config.Settings;
import io.ringcall.internal.link.Acceptor;
import io.ringcall.internal.link.Attempt;
import io.ringcall.internal.link.Dialer;
import io.ringcall.internal.link.Endpoint;
import io.ringcall.internal.link.Transport;
import io.ringcall.internal.loop.EventLoop;
import io.ringcall.internal.loop.Loops;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * {@code tcp://} and {@code tls://}. Another transport may open its connections with this one:
 * {@link #connect} and {@link #listen} take an endpoint of any scheme, on any loop for which {@link
 * NettyDriver#of} finds a driver, and use TLS where the settings do.
 */
public final class TcpTransport implements Transport {
  public static final Scheme TCP =
      new Scheme("tcp", List.of(), Trait.NETWORK, Trait.NATIVE, Trait.PLAIN);
  public static final Scheme TLS =
      new Scheme("tls", TlsOptions.ALL, Trait.NETWORK, Trait.NATIVE, Trait.PLAIN, Trait.ALWAYS_TLS);

  public TcpTransport() {}

  /**
   * Reads the TLS files that the settings name, if any. Every {@code acquireLoop} that leads to
   * this transport's connections calls it, so that no loop has to.
   *
   * @throws IllegalArgumentException naming the option and the file that cannot be used
   */
  public static void prepare(Settings settings) {
    Tls.of(settings);
  }

  @Override
  public List<Scheme> schemes() {
    return List.of(TCP, TLS);
  }

  @Override
  public EventLoop acquireLoop(Settings settings, int index) {
    prepare(settings);
    String family = Backend.current() == Backend.EPOLL ? "tcp" : "tcp-nio";
    return Loops.acquire(settings.loopSpec(family, index), NettyDriver::new);
  }

  @Override
  public boolean hasGuestLoops() {
    return true;
  }

  @Override
  public @Nullable EventLoop acquireGuestLoop() {
    return GuestPoller.acquireLoop();
  }

  @Override
  public Attempt connect(EventLoop loop, Endpoint endpoint, Dialer dialer) {
    return TcpDial.start(NettyDriver.of(loop), endpoint, dialer);
  }

  @Override
  public void listen(EventLoop loop, Endpoint endpoint, Acceptor acceptor) {
    TcpListener.start(NettyDriver.of(loop), endpoint, acceptor);
  }
}
