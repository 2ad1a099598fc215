package io.ringcall.client;

import io.ringcall.DeviceCallException;
import io.ringcall.DeviceCallException.Reason;
import io.ringcall.internal.Log;
import io.ringcall.internal.link.Hosts;
import io.ringcall.internal.link.Transport;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import reactor.core.Disposable;
import reactor.core.Disposables;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.MonoSink;

/** A device's replicas and their open connections. Owned by the loop, unless a method says not. */
final class Replicas {
  private final Dispatcher dispatcher;
  private final Transport transport;
  private final Hosts hosts;
  private final Map<Target, Replica> byTarget = new LinkedHashMap<>();
  private final Set<MonoSink<Connection>> awaitingConnection = new LinkedHashSet<>();
  private final Disposable.Swap membership = Disposables.swap();

  /** Those past their handshake, the draining ones included. */
  private final List<Connection> open = new ArrayList<>();

  private int nextToTry;
  private boolean closed;
  private @Nullable DeviceCallException refusal;
  private volatile @Nullable Throwable lastError;
  private volatile String whyUnreachable = "; no replica is known yet";

  Replicas(Dispatcher dispatcher, Transport transport, Hosts hosts) {
    this.dispatcher = dispatcher;
    this.transport = transport;
    this.hosts = hosts;
  }

  /** Keeps the replicas equal to the latest set. Any thread. */
  void follow(Flux<Set<Target>> targets) {
    membership.update(targets.subscribe(latest -> dispatcher.loop.post(() -> update(latest))));
  }

  private void update(Set<Target> targets) {
    if (closed) {
      return;
    }
    for (Target target : List.copyOf(byTarget.keySet())) {
      Replica gone = targets.contains(target) ? null : byTarget.remove(target);
      if (gone != null) {
        gone.retire();
      }
    }
    List<Replica> added = new ArrayList<>();
    for (Target target : targets) {
      if (!byTarget.containsKey(target)) {
        Replica replica = new Replica(target, dispatcher, transport, hosts);
        byTarget.put(target, replica);
        added.add(replica);
      }
    }
    added.forEach(Replica::connect);
    if (targets.isEmpty()) {
      whyUnreachable = "; the list of replicas is empty";
    } else if (open.isEmpty() && lastError == null) {
      whyUnreachable = "; the connection is still being made";
    }
    if (!open.isEmpty() || refusal != null) {
      onChange();
    }
  }

  /** The connection with the most room, taking equals in turn; null if none has any. */
  @Nullable Connection roomiest(Exchange<?, ?> exchange) {
    int count = open.size();
    Connection best = null;
    int mostRoom = 0;
    int at = nextToTry;
    for (int i = 0; i < count; i++) {
      at = at + 1 < count ? at + 1 : 0;
      Connection connection = open.get(at);
      int room = connection.roomFor(exchange);
      if (room > mostRoom) {
        best = connection;
        mostRoom = room;
        nextToTry = at;
      }
    }
    return best;
  }

  boolean hasRoomFor(Exchange<?, ?> exchange) {
    for (int i = 0; i < open.size(); i++) {
      if (open.get(i).roomFor(exchange) > 0) {
        return true;
      }
    }
    return false;
  }

  boolean isConnected() {
    return anyConnection() != null;
  }

  boolean isRefused() {
    return refusal != null;
  }

  /** Set while every replica's latest attempt met something that waiting will not mend. */
  @Nullable DeviceCallException refusal() {
    return refusal;
  }

  /** A clause for the end of an error, empty while connected. Any thread. */
  String whyUnreachable() {
    return whyUnreachable;
  }

  @Nullable Throwable lastError() {
    return lastError;
  }

  /** Gives a connection that takes calls, once there is one. Any thread. */
  Mono<Connection> awaitConnection() {
    return Mono.create(
        sink -> {
          if (dispatcher.loop.post(() -> await(sink))) {
            sink.onCancel(() -> dispatcher.loop.post(() -> awaitingConnection.remove(sink)));
          } else {
            sink.error(closedFailure());
          }
        });
  }

  private void await(MonoSink<Connection> sink) {
    awaitingConnection.add(sink);
    tellThoseWaiting();
  }

  void onOpen(Connection connection) {
    open.add(connection);
    dispatcher.counters.setTransport(connection.transport());
    onChange();
  }

  void onEnded(Connection connection) {
    open.remove(connection);
  }

  void onTrouble(Throwable error, String story) {
    lastError = error;
    whyUnreachable = "; " + story;
    onChange();
  }

  void recount() {
    dispatcher.counters.setSlots(open.stream().mapToInt(Connection::capacity).sum(), isConnected());
  }

  void onChange() {
    recount();
    refusal = null;
    if (isConnected()) {
      lastError = null;
      whyUnreachable = "";
    } else if (byTarget.values().stream().allMatch(replica -> replica.refusal() != null)) {
      refusal = byTarget.values().stream().findFirst().map(Replica::refusal).orElse(null);
    }
    dispatcher.serveWaiters();
    dispatcher.stopIfDrained();
    tellThoseWaiting();
  }

  void close() {
    closed = true;
    membership.dispose();
    List.copyOf(byTarget.values()).forEach(Replica::retire);
    byTarget.clear();
    List.copyOf(open).forEach(connection -> connection.close(null));
    onChange();
  }

  private void tellThoseWaiting() {
    Connection connection = anyConnection();
    DeviceCallException refused = refusal;
    if (!closed && connection == null && refused == null) {
      return;
    }
    List<MonoSink<Connection>> sinks = List.copyOf(awaitingConnection);
    awaitingConnection.clear();
    for (MonoSink<Connection> sink : sinks) {
      try {
        if (connection != null) {
          sink.success(connection);
        } else {
          sink.error(refused == null ? closedFailure() : cannotConnect(refused));
        }
      } catch (Throwable e) {
        Log.error("a subscriber that waited for " + dispatcher.name + " threw", e);
      }
    }
  }

  private @Nullable Connection anyConnection() {
    for (Replica replica : byTarget.values()) {
      Connection connection = replica.openConnection();
      if (connection != null) {
        return connection;
      }
    }
    return null;
  }

  private DeviceCallException cannotConnect(DeviceCallException cause) {
    String message = "cannot connect to " + dispatcher.name + ": " + cause.getMessage();
    return DeviceCallException.of(cause.reason(), cause.status(), false, message, cause);
  }

  private DeviceCallException closedFailure() {
    return DeviceCallException.of(
        Reason.CLOSED, false, "the device at " + dispatcher.name + " is closed");
  }
}
