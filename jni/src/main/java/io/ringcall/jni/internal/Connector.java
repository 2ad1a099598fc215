package io.ringcall.jni.internal;

import io.ringcall.jni.internal.VerbsException.Problem;
import java.security.SecureRandom;

/**
 * Connects one iWARP queue pair through rdma_cm. The service listens on a port of its own for this
 * one caller, and accepts only the request that shows its token. The connection lasts until this
 * closes, which it does just before its pair.
 *
 * <p>It is made on the pair's thread. All else may block, and any thread may call it.
 */
public final class Connector {
  // The values of rdma_cm_event_type.
  private static final int ADDRESS_RESOLVED = 0;
  private static final int ROUTE_RESOLVED = 2;
  private static final int CONNECT_REQUEST = 4;
  private static final int ESTABLISHED = 9;

  private static final int EAGAIN = 11;
  private static final int WAIT_MILLIS = 20;

  private final QueuePair pair;
  private final ConnectionManager manager;
  private final Gid local;
  private final int trafficClass;

  // 0 where there is none.
  private long channel;
  private long listener;
  private long connection;

  private long token;
  private boolean closed;

  /** Where a service waits for its caller, and what that must show. */
  public record Invitation(int port, long token) {}

  public Connector(QueuePair pair, ConnectionManager manager, Gid local, int trafficClass) {
    pair.checkUsable();
    this.pair = pair;
    this.manager = manager;
    this.local = local;
    this.trafficClass = trafficClass;
    pair.onClose(this::close);
  }

  /** Begins as the service. */
  public synchronized Invitation listen() throws VerbsException {
    listener = createId();
    int port =
        (int) check("rdma_listen at " + local, manager.listen(listener, local.high(), local.low()));
    checkDevice(listener);
    token = new SecureRandom().nextLong();
    return new Invitation(port, token);
  }

  /** Begins as the caller. */
  public synchronized void dial(Gid peer, Invitation invitation) throws VerbsException {
    connection = createId();
    token = invitation.token;
    check(
        "rdma_resolve_addr of " + peer,
        manager.resolveAddress(
            connection, local.high(), local.low(), peer.high(), peer.low(), invitation.port));
  }

  /** Waits a moment for the next event, and acts on it. True once the pair is connected. */
  public synchronized boolean advance() throws VerbsException {
    checkOpen();
    long[] event = new long[3];
    int type = manager.takeEvent(channel, WAIT_MILLIS, event);
    if (type == -EAGAIN) {
      return false;
    }
    switch ((int) check("rdma_get_cm_event", type)) {
      case ADDRESS_RESOLVED -> {
        checkDevice(connection);
        check("rdma_resolve_route", manager.resolveRoute(connection));
      }
      case ROUTE_RESOLVED ->
          check("rdma_connect", manager.connect(connection, pair.number(), pair.reads, token));
      case CONNECT_REQUEST -> onRequest(event[0], event[2]);
      case ESTABLISHED -> {
        return true;
      }
      default ->
          throw new VerbsException(
              Problem.CALL_FAILED,
              "rdma_cm on %s gave event %d (%s) in place of a connection"
                  .formatted(
                      pair.device, type, pair.verbs.shim.errorText((int) Math.abs(event[1]))));
    }
    return false;
  }

  /** It waits for the peer's answer to a connect that is under way, and otherwise for nothing. */
  public synchronized void close() {
    closed = true;
    listener = destroy(listener);
    connection = destroy(connection);
    if (channel != 0) {
      manager.destroyChannel(channel);
      channel = 0;
    }
  }

  private void onRequest(long request, long shownToken) throws VerbsException {
    if (connection != 0 || shownToken != token) {
      manager.destroyId(request);
      return;
    }
    connection = request;
    check("rdma_accept", manager.accept(request, pair.number(), pair.reads));
    listener = destroy(listener);
  }

  private long createId() throws VerbsException {
    checkOpen();
    channel = check("rdma_create_event_channel", manager.createChannel());
    return check("rdma_create_id", manager.createId(channel, trafficClass));
  }

  private long destroy(long id) {
    if (id != 0) {
      manager.destroyId(id);
    }
    return 0;
  }

  // The kernel chooses by address, and on another device the pair's number would be another's.
  private void checkDevice(long id) throws VerbsException {
    String chosen = manager.deviceOf(id);
    if (!chosen.equals(pair.device)) {
      throw new VerbsException(
          Problem.NO_GID,
          "rdma_cm puts %s on %s, not on %s; set option ib-device to that, or local-ip to another address"
              .formatted(local, chosen, pair.device));
    }
  }

  private void checkOpen() {
    if (closed) {
      throw new IllegalStateException("Connector is closed");
    }
  }

  private long check(String call, long result) throws VerbsException {
    return pair.verbs.check(call, pair.device, result);
  }
}
