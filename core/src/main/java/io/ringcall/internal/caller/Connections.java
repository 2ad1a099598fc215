package io.ringcall.internal.caller;

import io.ringcall.Dialect;
import io.ringcall.internal.link.Link;
import io.ringcall.internal.replica.Replica;
import io.ringcall.internal.replica.Replicas;
import java.util.ArrayList;
import java.util.List;

/** A device's open connections. Owned by the loop. */
final class Connections implements Replicas.Listener<Connection> {
  private final Connection.Shared shared;
  private final Runnable onChange;

  /** Those past their handshake, the draining ones included. */
  private final List<Connection> open = new ArrayList<>();

  private int liveLinks;

  Connections(Connection.Shared shared, Runnable onChange) {
    this.shared = shared;
    this.onChange = onChange;
  }

  /** The slots of them all. */
  int capacity() {
    return open.stream().mapToInt(Connection::capacity).sum();
  }

  void closeAll() {
    List.copyOf(open).forEach(connection -> connection.close(null));
  }

  void onLinkGone() {
    liveLinks--;
  }

  /** Whether any link, open or not, has yet to free what it holds. */
  boolean anyLinkLives() {
    return liveLinks > 0;
  }

  @Override
  public Connection newConnection(Replica<Connection> replica, Link link, int lastId) {
    liveLinks++;
    return link.dialect() == Dialect.NATIVE
        ? new NativeConnection(replica, shared, link)
        : new PlainConnection(replica, shared, link, lastId);
  }

  @Override
  public void onOpen(Connection connection, boolean replacement) {
    open.add(connection);
    shared.counters().setTransport(connection.transport());
    if (replacement) {
      shared.counters().countReconnection();
    }
  }

  @Override
  public void onEnded(Connection connection) {
    open.remove(connection);
  }

  @Override
  public void onChange() {
    onChange.run();
  }
}
