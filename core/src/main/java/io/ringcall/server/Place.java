package io.ringcall.server;

import io.ringcall.Dialect;
import io.ringcall.internal.link.Admission;
import io.ringcall.internal.link.Link;
import io.ringcall.internal.link.LinkHandler;
import io.ringcall.internal.loop.EventLoop;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** One caller's place in a server, from its admission until its last call has ended. */
final class Place implements Admission {
  final Resources resources;
  final Tally tally;

  private final Lobby lobby;
  private final EventLoop loop;
  private final AtomicLong lastHeardNanos;
  private volatile boolean evicted;

  /** Owned by {@link #loop}. */
  private @Nullable Session session;

  Place(Lobby lobby, Resources resources, EventLoop loop, Tally tally) {
    this.lobby = lobby;
    this.resources = resources;
    this.loop = loop;
    this.tally = tally;
    this.lastHeardNanos = new AtomicLong(loop.nanoTime());
  }

  @Override
  public EventLoop loop() {
    return loop;
  }

  @Override
  public LinkHandler open(Link link) {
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
    lobby.onLeft(this);
  }

  void onHeard(long nowNanos) {
    lastHeardNanos.lazySet(nowNanos);
  }

  long lastHeardNanos() {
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
    Lobby.Phase phase = lobby.phase();
    if (session == null) {
      return;
    }
    if (evicted || phase == Lobby.Phase.ABORTING) {
      session.abort();
    } else if (phase == Lobby.Phase.DRAINING) {
      session.drain();
    }
  }
}
