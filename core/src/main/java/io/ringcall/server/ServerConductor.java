package io.ringcall.server;

import io.ringcall.internal.Closing;
import io.ringcall.internal.Log;
import io.ringcall.internal.config.Network;
import io.ringcall.internal.config.Option;
import io.ringcall.internal.config.Settings;
import io.ringcall.internal.link.Acceptor;
import io.ringcall.internal.link.Admission;
import io.ringcall.internal.link.Endpoint;
import io.ringcall.internal.link.Listener;
import io.ringcall.internal.link.RefusedException;
import io.ringcall.internal.link.Transport;
import io.ringcall.internal.loop.Alarm;
import io.ringcall.internal.loop.EventLoop;
import io.ringcall.internal.loop.RepeatLog;
import io.ringcall.internal.loop.Tenant;
import io.ringcall.internal.wire.Status;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * A server's life: it listens, admits callers within its limits, and closes. Owned by the first of
 * its loops, unless a method says not. It holds its loops until the last caller has left.
 */
final class ServerConductor implements Acceptor, Tenant {
  enum Phase {
    OPEN,
    DRAINING,
    ABORTING
  }

  final Closing closing = new Closing();
  final RepeatLog log;

  private final ServerResources resources;
  private final Settings settings;
  private final Transport transport;
  private final List<EventLoop> loops = new ArrayList<>();
  private final List<ServerCounters> countersByLoop = new ArrayList<>();
  private final EventLoop home;
  private final Alarm graceOver;
  private final Set<AdmittedCaller> callers = ConcurrentHashMap.newKeySet();
  private final Map<AdmittedCaller, Runnable> awaitedDepartures = new ConcurrentHashMap<>();
  private final CompletableFuture<Listener> listening = new CompletableFuture<>();
  private final Tenant onOtherLoops = cause -> close(Phase.ABORTING);

  private volatile Phase phase = Phase.OPEN;
  private int nextLoop;
  private boolean listenerClosed;
  private boolean finished;

  ServerConductor(ServerResources resources, Transport transport) {
    this.resources = resources;
    this.settings = resources.settings;
    this.transport = transport;
    try {
      for (int i = 0; i < settings.get(Option.LOOPS); i++) {
        loops.add(transport.acquireLoop(settings, i));
        countersByLoop.add(new ServerCounters());
      }
    } catch (RuntimeException e) {
      loops.forEach(EventLoop::release);
      throw e;
    }
    this.home = loops.get(0);
    this.graceOver = home.newAlarm(() -> enter(Phase.ABORTING));
    this.log = new RepeatLog(home);
    loops.forEach(loop -> loop.recovery().add(tenantOn(loop)));
  }

  private Tenant tenantOn(EventLoop loop) {
    return loop == home ? this : onOtherLoops;
  }

  // The listener may never say that it has closed, nor can callers on other loops report here.
  @Override
  public void onLoopLost(Throwable cause) {
    listenerClosed |= listening.completeExceptionally(cause);
    try {
      enter(Phase.ABORTING);
    } finally {
      home.post(this::finish);
    }
  }

  /** Any thread. The result completes on the loop. */
  CompletableFuture<Listener> listen(Endpoint endpoint) {
    home.post(
        () -> {
          try {
            transport.listen(home, endpoint, this);
          } catch (RuntimeException | LinkageError e) {
            onFailed(e);
          }
        });
    return listening;
  }

  @Override
  public void onListening(Listener listener) {
    listening.complete(listener);
  }

  @Override
  public void onFailed(Throwable cause) {
    listenerClosed = true;
    enter(Phase.ABORTING);
    listening.completeExceptionally(cause);
  }

  @Override
  public Admission admit(@Nullable InetAddress ip) throws RefusedException {
    if (phase != Phase.OPEN) {
      throw new RefusedException(Status.UNAVAILABLE, Status.describe(Status.UNAVAILABLE));
    }
    List<Network> allowed = settings.find(Option.ALLOW).orElse(null);
    if (allowed != null && ip != null && allowed.stream().noneMatch(net -> net.contains(ip))) {
      throw refuse(Status.DENIED, ip.getHostAddress() + " is in none of its networks (allow)");
    }
    int limit = settings.get(Option.MAX_CONNECTIONS);
    if (callers.size() >= limit && !evictLongestSilent(limit)) {
      throw refuse(Status.OVERLOADED, "it already has " + limit + " callers (max-connections)");
    }
    int index = nextLoop;
    nextLoop = (index + 1) % loops.size();
    AdmittedCaller caller =
        new AdmittedCaller(this, resources, loops.get(index), countersByLoop.get(index));
    callers.add(caller);
    return caller;
  }

  @Override
  public boolean evictFor(Admission newcomer, Runnable onGone) {
    long admitted = newcomer.lastHeardNanos();
    AdmittedCaller silent =
        longestSilent().filter(caller -> caller.lastHeardNanos() - admitted < 0).orElse(null);
    if (silent == null) {
      return false;
    }
    awaitedDepartures.put(silent, onGone);
    silent.evict();
    if (!callers.contains(silent)) {
      announceDeparture(silent);
    }
    return true;
  }

  @Override
  public void onOnlyLinkEnded(Throwable cause) {
    if (phase == Phase.OPEN) {
      Log.warn(
          "the server at "
              + listening.join().address()
              + " is closing, as its only link has ended: "
              + Log.describe(cause));
      enter(Phase.ABORTING);
    }
  }

  // Without a goodbye, a caller that vanished looks like one that is idle.
  private boolean evictLongestSilent(int limit) {
    if (!settings.scheme().isUnreliable() || callers.size() >= 2L * limit) {
      return false;
    }
    if (callers.stream().filter(caller -> !caller.isEvicted()).count() >= limit) {
      longestSilent().ifPresent(AdmittedCaller::evict);
    }
    return true;
  }

  private Optional<AdmittedCaller> longestSilent() {
    long now = home.nanoTime();
    return callers.stream()
        .filter(caller -> !caller.isEvicted())
        .min(Comparator.comparingLong(caller -> caller.lastHeardNanos() - now));
  }

  private void announceDeparture(AdmittedCaller caller) {
    Runnable onGone = awaitedDepartures.remove(caller);
    if (onGone != null) {
      onGone.run();
    }
  }

  private RefusedException refuse(int status, String why) {
    String kind = "a " + settings.scheme() + ":// server refused a caller";
    log.warn(kind + " with status " + status, kind + ": " + why);
    return new RefusedException(status, why);
  }

  Phase phase() {
    return phase;
  }

  /** Any thread. */
  void onLeft(AdmittedCaller caller) {
    if (callers.remove(caller) && phase != Phase.OPEN) {
      home.post(this::finishIfEmpty);
    }
    announceDeparture(caller);
  }

  /** Any thread, once it is listening. */
  void close(Phase how) {
    home.post(() -> enter(how));
  }

  boolean isOwnLoop() {
    return loops.stream().anyMatch(EventLoop::inLoop);
  }

  private void enter(Phase next) {
    Phase before = phase;
    if (finished || next.compareTo(before) <= 0) {
      return;
    }
    phase = next;
    if (next == Phase.DRAINING) {
      graceOver.setAfter(settings.nanos(Option.GRACE));
    }
    callers.forEach(AdmittedCaller::obey);
    if (before == Phase.OPEN && !listenerClosed) {
      listening.join().close(this::onListenerClosed);
    }
    finishIfEmpty();
  }

  private void onListenerClosed() {
    listenerClosed = true;
    finishIfEmpty();
  }

  private void finishIfEmpty() {
    if (listenerClosed && callers.isEmpty()) {
      finish();
    }
  }

  private void finish() {
    if (!finished) {
      finished = true;
      log.close();
      loops.forEach(loop -> loop.recovery().remove(tenantOn(loop)));
      graceOver.cancel();
      resources.blockingPool.close();
      loops.forEach(EventLoop::release);
      closing.complete();
    }
  }

  /** Any thread. */
  ServerStats stats(Listener listener) {
    return new ServerStats(
        callers.size(),
        countersByLoop.stream().mapToInt(ServerCounters::running).sum(),
        countersByLoop.stream().mapToLong(ServerCounters::requests).sum(),
        resources.budget.heldBytes() + resources.largeResults.waitingBytes(),
        listener.overruns() + resources.overruns.get(),
        loops.stream().mapToLong(EventLoop::busyNanos).sum(),
        listener.queuePair(),
        listener.remoteKey());
  }
}
