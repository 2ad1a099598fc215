package io.ringcall.internal.udp;

import io.ringcall.Dialect;
import io.ringcall.internal.config.Option;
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
import io.ringcall.internal.select.SelectorDriver;
import java.util.List;

/** {@code udp://host:port}: CUDA-Q's {@code udp} channel, one plain frame to a datagram. */
public final class UdpTransport implements Transport {
  static final Scheme SCHEME =
      new Scheme("udp", List.of(), Trait.NETWORK, Trait.PLAIN, Trait.UNRELIABLE, Trait.DATAGRAMS);

  private static final int MAX_DATAGRAM_LENGTH = 65_507;

  @Override
  public List<Scheme> schemes() {
    return List.of(SCHEME);
  }

  @Override
  public EventLoop acquireLoop(Settings settings, int index) {
    if (settings.isServer() && settings.get(Option.LOOPS) > 1) {
      throw new IllegalArgumentException(
          "option loops cannot be %d on udp://, whose callers share one socket and so one loop; set it to 1"
              .formatted(settings.get(Option.LOOPS)));
    }
    if (settings.slotSize(Dialect.PLAIN) > MAX_DATAGRAM_LENGTH) {
      throw new IllegalArgumentException(
          "option slot-size cannot be %d on udp://, as a datagram holds at most %d bytes"
              .formatted(settings.slotSize(Dialect.PLAIN), MAX_DATAGRAM_LENGTH));
    }
    return Loops.acquire(
        settings.loopSpec(SCHEME.name(), index), (loop, thread) -> new SelectorDriver());
  }

  @Override
  public Attempt connect(EventLoop loop, Endpoint endpoint, Dialer dialer) {
    UdpCaller caller = new UdpCaller(loop, endpoint, dialer);
    loop.post(caller::connect);
    return caller;
  }

  @Override
  public void listen(EventLoop loop, Endpoint endpoint, Acceptor acceptor) {
    loop.post(() -> UdpListener.bind(loop, endpoint, acceptor));
  }
}
