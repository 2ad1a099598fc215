package io.ringcall.internal.cudaq;

import io.ringcall.internal.config.Option;
import io.ringcall.internal.config.Scheme;
import io.ringcall.internal.config.Scheme.Trait;
import io.ringcall.internal.config.Settings;
import io.ringcall.internal.link.Acceptor;
import io.ringcall.internal.link.Attempt;
import io.ringcall.internal.link.Dialer;
import io.ringcall.internal.link.Endpoint;
import io.ringcall.internal.link.Peer;
import io.ringcall.internal.link.Transport;
import io.ringcall.internal.loop.EventLoop;
import io.ringcall.internal.loop.Loops;
import io.ringcall.internal.transport.Transports;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Connects a device to the ring that a runtime has offered. Each has a loop of the ring's name. */
public final class GpuTransport implements Transport {
  private static final Scheme SCHEME =
      new Scheme("gpu-dispatch", List.of(), Trait.PLAIN, Trait.UNLISTED);
  private static final Map<String, FlagRing> OFFERED = new ConcurrentHashMap<>();

  static {
    Transports.register(new GpuTransport());
  }

  private GpuTransport() {}

  /** Returns the address for the ring's one device, whose option {@code loop} must be the name. */
  public static String offer(String name, FlagRing ring) {
    OFFERED.put(name, ring);
    return SCHEME + "://" + name;
  }

  public static void withdraw(String name) {
    OFFERED.remove(name);
  }

  @Override
  public List<Scheme> schemes() {
    return List.of(SCHEME);
  }

  @Override
  public EventLoop acquireLoop(Settings settings, int index) {
    if (settings.isServer() || !OFFERED.containsKey(settings.find(Option.LOOP).orElse(""))) {
      throw new IllegalArgumentException(
          "%s:// is no address of its own: launch with %s=%s"
              .formatted(SCHEME, Launch.CHANNEL_FLAG, SCHEME));
    }
    return Loops.acquire(settings.loopSpec("gpu", index), (loop, thread) -> new FlagDriver());
  }

  @Override
  public Attempt connect(EventLoop loop, Endpoint endpoint, Dialer dialer) {
    Dial dial = new Dial();
    loop.post(
        () -> {
          if (!dial.cancelled) {
            open(loop, endpoint, dialer);
          }
        });
    return dial;
  }

  @Override
  public void listen(EventLoop loop, Endpoint endpoint, Acceptor acceptor) {
    throw new UnsupportedOperationException(SCHEME + ":// is served from outside the JVM");
  }

  private static void open(EventLoop loop, Endpoint endpoint, Dialer dialer) {
    FlagRing ring = OFFERED.get(endpoint.address().host());
    if (ring == null) {
      dialer.onFailed(new IOException("its session has stopped"));
      return;
    }
    GpuLink link = new GpuLink(loop, ring, new Peer(endpoint.address().toString(), SCHEME.name()));
    link.open(dialer);
    ((FlagDriver) loop.driver()).watch(link);
  }

  private static final class Dial implements Attempt {
    boolean cancelled;

    @Override
    public String step() {
      return "opening the ring";
    }

    @Override
    public void cancel() {
      cancelled = true;
    }
  }
}
