package io.ringcall.internal.replica;

import io.ringcall.DeviceCallException;
import io.ringcall.DeviceCallException.Reason;
import io.ringcall.internal.Log;
import io.ringcall.internal.config.Settings;
import io.ringcall.internal.link.Hosts;
import io.ringcall.internal.link.Link;
import io.ringcall.internal.link.Transport;
import io.ringcall.internal.loop.EventLoop;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import reactor.core.Disposable;
import reactor.core.Disposables;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.MonoSink;
import reactor.core.publisher.Sinks;

/** A device's replicas. Owned by the loop, unless a method says not. */
public final class Replicas<C extends ReplicaConnection> {
  /** Makes the connections, and hears what becomes of them. Called on the loop. */
  public interface Listener<C extends ReplicaConnection> {
    /** Puts a dialect on a new link. {@code lastId} is that of the replica's last connection. */
    C newConnection(Replica<C> replica, Link link, int lastId);

    /** The connection takes calls. {@code replacement} says whether its replica had one before. */
    void onOpen(C connection, boolean replacement);

    /** The connection takes no more frames. It may never have been open. */
    void onEnded(C connection);

    /** A connection has opened, begun to drain or ended, or an attempt to make one has failed. */
    void onChange();
  }

  final EventLoop loop;
  final Settings settings;
  final Transport transport;
  final Hosts hosts;
  final Listener<C> listener;

  private final String device;
  private final Map<Target, Replica<C>> byTarget = new LinkedHashMap<>();
  private final Set<MonoSink<C>> awaitingConnection = new LinkedHashSet<>();
  private final Disposable.Swap membership = Disposables.swap();
  private final Sinks.Many<Reachability> changes =
      Sinks.many().replay().latestOrDefault(Reachability.CONNECTING);
  private boolean anyChange;
  private boolean closed;
  private @Nullable DeviceCallException refusal;
  private volatile Reachability reachability = Reachability.CONNECTING;
  private volatile @Nullable Throwable lastError;
  private volatile String whyUnreachable = "; no replica is known yet";

  public Replicas(
      String device,
      EventLoop loop,
      Settings settings,
      Transport transport,
      Hosts hosts,
      Listener<C> listener) {
    this.device = device;
    this.loop = loop;
    this.settings = settings;
    this.transport = transport;
    this.hosts = hosts;
    this.listener = listener;
  }

  /** Keeps the replicas equal to the latest set. Any thread. */
  public void follow(Flux<Set<Target>> targets) {
    membership.update(targets.subscribe(latest -> loop.post(() -> update(latest))));
  }

  private void update(Set<Target> targets) {
    if (closed) {
      return;
    }
    for (Target target : List.copyOf(byTarget.keySet())) {
      Replica<C> gone = targets.contains(target) ? null : byTarget.remove(target);
      if (gone != null) {
        gone.retire();
      }
    }
    List<Replica<C>> added = new ArrayList<>();
    for (Target target : targets) {
      if (!byTarget.containsKey(target)) {
        Replica<C> replica = new Replica<>(target, this);
        byTarget.put(target, replica);
        added.add(replica);
      }
    }
    added.forEach(Replica::connect);
    if (targets.isEmpty()) {
      whyUnreachable = "; the list of replicas is empty";
    } else if (!isConnected() && lastError == null) {
      whyUnreachable = "; the connection is still being made";
    }
    // Before the first attempt has ended there is nothing to tell.
    if (anyChange || targets.isEmpty()) {
      onChange();
    }
  }

  public boolean isConnected() {
    return anyConnection() != null;
  }

  /** The connections that take calls, one for each replica that has one. */
  public List<C> connections() {
    if (closed) {
      return List.of();
    }
    return byTarget.values().stream()
        .map(Replica::openConnection)
        .filter(Objects::nonNull)
        .toList();
  }

  /** Any thread. */
  public Reachability reachability() {
    return reachability;
  }

  /** The present reachability and then, on the loop, each change, up to closing. Any thread. */
  public Flux<Reachability> watchReachability() {
    return changes.asFlux().takeUntil(Reachability.CLOSED::equals);
  }

  /** Set while every replica's latest attempt met something that waiting will not mend. */
  public @Nullable DeviceCallException refusal() {
    return refusal;
  }

  /** A clause for the end of an error, empty while connected. Any thread. */
  public String whyUnreachable() {
    return whyUnreachable;
  }

  public @Nullable Throwable lastError() {
    return lastError;
  }

  /** Gives a connection that takes calls, once there is one. Any thread. */
  public Mono<C> awaitConnection() {
    return Mono.create(
        sink -> {
          if (loop.post(() -> await(sink))) {
            sink.onCancel(() -> loop.post(() -> awaitingConnection.remove(sink)));
          } else {
            sink.error(closedFailure());
          }
        });
  }

  private void await(MonoSink<C> sink) {
    awaitingConnection.add(sink);
    tellThoseWaiting();
  }

  void onOpen(C connection, boolean replacement) {
    listener.onOpen(connection, replacement);
    onChange();
  }

  void onTrouble(Throwable error, String story) {
    lastError = error;
    whyUnreachable = "; " + story;
    onChange();
  }

  void onChange() {
    anyChange = true;
    refusal = null;
    if (isConnected()) {
      lastError = null;
      whyUnreachable = "";
    } else if (byTarget.values().stream().allMatch(replica -> replica.refusal() != null)) {
      refusal = byTarget.values().stream().findFirst().map(Replica::refusal).orElse(null);
    }
    Reachability before = reachability;
    reachability = assessReachability();
    listener.onChange();
    tellThoseWaiting();
    if (reachability != before) {
      changes.tryEmitNext(reachability);
    }
  }

  private Reachability assessReachability() {
    if (closed) {
      return Reachability.CLOSED;
    }
    if (isConnected()) {
      return Reachability.CONNECTED;
    }
    return byTarget.values().stream().allMatch(Replica::lastDialFailed)
        ? Reachability.UNREACHABLE
        : Reachability.CONNECTING;
  }

  /** Connects no more. Open connections finish what they have. */
  public void close() {
    closed = true;
    membership.dispose();
    List.copyOf(byTarget.values()).forEach(Replica::retire);
    byTarget.clear();
    onChange();
  }

  private void tellThoseWaiting() {
    C connection = anyConnection();
    DeviceCallException refused = refusal;
    if (!closed && connection == null && refused == null) {
      return;
    }
    List<MonoSink<C>> sinks = List.copyOf(awaitingConnection);
    awaitingConnection.clear();
    for (MonoSink<C> sink : sinks) {
      try {
        if (connection != null) {
          sink.success(connection);
        } else {
          sink.error(refused == null ? closedFailure() : cannotConnect(refused));
        }
      } catch (Throwable e) {
        Log.error("a subscriber that waited for " + device + " threw", e);
      }
    }
  }

  private @Nullable C anyConnection() {
    for (Replica<C> replica : byTarget.values()) {
      C connection = replica.openConnection();
      if (connection != null) {
        return connection;
      }
    }
    return null;
  }

  private DeviceCallException cannotConnect(DeviceCallException cause) {
    String message = "cannot connect to " + device + ": " + cause.getMessage();
    return DeviceCallException.of(cause.reason(), cause.status(), false, message, cause);
  }

  private DeviceCallException closedFailure() {
    return DeviceCallException.of(Reason.CLOSED, false, "the device at " + device + " is closed");
  }
}
