package io.ringcall.server;

import io.ringcall.Dialect;
import io.ringcall.internal.link.Admission;
import io.ringcall.internal.link.Link;
import io.ringcall.internal.link.LinkHandler;
import io.ringcall.internal.loop.EventLoop;
import io.ringcall.internal.loop.RepeatLog;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** One caller of a server, from its admission until its last call has ended. */
final class AdmittedCaller implements Admission {
  final ServerResources resources;
  final ServerCounters counters;
  final RepeatLog log;

  private final ServerConductor conductor;
  private final EventLoop loop;
  private final AtomicLong lastHeardNanos;
  private volatile boolean evicted;

  /** Owned by {@link #loop}. */
  private @Nullable Session session;

  AdmittedCaller(
      ServerConductor conductor,
      ServerResources resources,
      EventLoop loop,
      ServerCounters counters) {
    this.conductor = conductor;
    this.resources = resources;
    this.loop = loop;
    this.counters = counters;
    this.log = conductor.log;
    this.lastHeardNanos = new AtomicLong(loop.nanoTime());
  }

  @Override
  public EventLoop loop() {
    return loop;
  }

  @Override
  public LinkHandler open(Link link) {
    loop.workFor(resources.settings.classLoader());
    Session opened =
        link.dialect() == Dialect.NATIVE
            ? new NativeSession(this, link)
            : new PlainSession(this, link);
    session = opened;
    obeyOnLoop();
    return opened;
  }

  @Override
  public void cancel() {
    leave();
  }

  /** Any thread, and harmless a second time. */
  void leave() {
    conductor.onLeft(this);
  }

  void onHeard(long nowNanos) {
    lastHeardNanos.lazySet(nowNanos);
  }

  @Override
  public long lastHeardNanos() {
    return lastHeardNanos.get();
  }

  boolean isEvicted() {
    return evicted;
  }

  void evict() {
    evicted = true;
    obey();
  }

  /** Brings the session into line with the server's phase. Any thread. */
  void obey() {
    loop.post(this::obeyOnLoop);
  }

  private void obeyOnLoop() {
    loop.workFor(resources.settings.classLoader());
    ServerConductor.Phase phase = conductor.phase();
    if (session == null) {
      return;
    }
    if (evicted || phase == ServerConductor.Phase.ABORTING) {
      session.abort();
    } else if (phase == ServerConductor.Phase.DRAINING) {
      session.drain();
    }
  }
}
