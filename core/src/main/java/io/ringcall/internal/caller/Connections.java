package io.ringcall.internal.caller;

import io.ringcall.Dialect;
import io.ringcall.internal.link.Link;
import io.ringcall.internal.replica.Replica;
import io.ringcall.internal.replica.Replicas;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A device's open connections, and the choice among them. Owned by the loop. */
final class Connections implements Replicas.Listener<Connection> {
  private final Connection.Shared shared;
  private final Runnable onChange;

  /** Those past their handshake, the draining ones included. */
  private final List<Connection> open = new ArrayList<>();

  private int nextToTry;
  private int liveLinks;

  Connections(Connection.Shared shared, Runnable onChange) {
    this.shared = shared;
    this.onChange = onChange;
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
