package io.ringcall.testkit;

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
import io.ringcall.internal.transport.Transports;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;

/** {@code scripted://}: leads each end to the listener that its address names. */
final class ScriptedTransport implements Transport {
  static final Scheme SCHEME =
      new Scheme("scripted", List.of(), Trait.NATIVE, Trait.PLAIN, Trait.UNLISTED);

  private static final Map<String, ScriptedListener> OPEN = new ConcurrentHashMap<>();
  private static final AtomicLong OPENED = new AtomicLong();

  static {
    Transports.register(new ScriptedTransport());
  }

  private ScriptedTransport() {}

  static ScriptedListener open(LongSupplier clock) {
    String name = "script-" + OPENED.incrementAndGet();
    ScriptedListener listener = new ScriptedListener(name, clock);
    OPEN.put(name, listener);
    return listener;
  }

  /** Harmless a second time. */
  static void close(ScriptedListener listener) {
    if (OPEN.remove(listener.address().host(), listener)) {
      listener.loop.release();
    }
  }

  @Override
  public List<Scheme> schemes() {
    return List.of(SCHEME);
  }

  @Override
  public EventLoop acquireLoop(Settings settings, int index) {
    EventLoop loop = listenerOf(settings).loop;
    if (!loop.retain()) {
      throw notOpen();
    }
    return loop;
  }

  @Override
  public Attempt connect(EventLoop loop, Endpoint endpoint, Dialer dialer) {
    return listenerOf(endpoint.settings()).connect(endpoint, dialer);
  }

  @Override
  public void listen(EventLoop loop, Endpoint endpoint, Acceptor acceptor) {
    listenerOf(endpoint.settings()).listen(acceptor);
  }

  private static ScriptedListener listenerOf(Settings settings) {
    return settings.find(Option.LOOP).map(OPEN::get).orElseThrow(ScriptedTransport::notOpen);
  }

  private static IllegalArgumentException notOpen() {
    return new IllegalArgumentException(
        "a scripted:// address must be the whole address() of a ScriptedDevice that is open");
  }
}
