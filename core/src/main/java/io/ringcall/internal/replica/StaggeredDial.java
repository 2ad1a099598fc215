package io.ringcall.internal.replica;

import io.ringcall.DeviceCallException;
import io.ringcall.internal.link.Attempt;
import io.ringcall.internal.link.Dialer;
import io.ringcall.internal.link.Endpoint;
import io.ringcall.internal.link.Link;
import io.ringcall.internal.link.LinkHandler;
import io.ringcall.internal.loop.Alarm;
import java.io.IOException;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * One attempt to connect a replica: it looks the host up, and dials its addresses one after another
 * without waiting for the earlier ones to fail. The first to finish its handshake wins, since a
 * frozen process still accepts sockets. Owned by the loop.
 */
final class StaggeredDial<C extends ReplicaConnection> {
  private static final long STAGGER_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

  private final Replica<C> replica;
  private final Replicas<C> replicas;
  private final Target target;
  private final Alarm stagger;
  private final Queue<InetAddress> untried = new ArrayDeque<>();
  private final List<Contender> running = new ArrayList<>();
  private @Nullable Throwable failure;
  private boolean over;

  StaggeredDial(Replica<C> replica, Replicas<C> replicas, Target target) {
    this.replica = replica;
    this.replicas = replicas;
    this.target = target;
    this.stagger = replicas.loop.newAlarm(this::dialNext);
  }

  /** Each earlier failure moves the first address on, as a datagram link opens to any of them. */
  void start(int earlierFailures) {
    if (target.ip() != null || !target.address().scheme().isNetwork()) {
      dial(target.ip());
      return;
    }
    replicas
        .hosts
        .lookUp(target.address().host())
        .subscribe(
            ips -> replicas.loop.post(() -> onLookedUp(ips, earlierFailures)),
            error -> replicas.loop.post(() -> onFailure(error)));
  }

  /** What it is doing now, to finish the sentence "timed out while ...". */
  String step() {
    return running.isEmpty() ? "looking up the host" : running.get(0).step();
  }

  /** A connection has ended. Returns false unless it was in its handshake here. */
  boolean onEnded(C connection, Throwable cause) {
    boolean ours = running.removeIf(contender -> contender.connection == connection);
    if (ours) {
      onFailure(cause);
    }
    return ours;
  }

  /** Gives up everything but the winner, if there is one. */
  void finish(@Nullable C winner) {
    over = true;
    stagger.cancel();
    List<Contender> contenders = List.copyOf(running);
    running.clear();
    for (Contender contender : contenders) {
      if (winner == null || contender.connection != winner) {
        contender.giveUp();
      }
    }
  }

  /** A refusal that some address gave, which says more than another's silence, or else this. */
  Throwable refusalOr(Throwable cause) {
    return failure instanceof DeviceCallException ? failure : cause;
  }

  private void onLookedUp(List<InetAddress> ips, int earlierFailures) {
    if (!over) {
      List<InetAddress> inTurn = alternateFamilies(ips);
      Collections.rotate(inTurn, -earlierFailures);
      untried.addAll(inTurn);
      dialNext();
    }
  }

  // Where one family has no route, all of its addresses are silent.
  private static List<InetAddress> alternateFamilies(List<InetAddress> ips) {
    List<InetAddress> ordered = new ArrayList<>();
    List<InetAddress> otherFamily = new ArrayList<>();
    for (InetAddress ip : ips) {
      boolean likeTheFirst = (ip instanceof Inet6Address) == (ips.get(0) instanceof Inet6Address);
      (likeTheFirst ? ordered : otherFamily).add(ip);
    }
    for (int i = 0; i < otherFamily.size(); i++) {
      ordered.add(Math.min(2 * i + 1, ordered.size()), otherFamily.get(i));
    }
    return ordered;
  }

  private void dialNext() {
    InetAddress ip = untried.remove();
    if (untried.isEmpty()) {
      stagger.cancel();
    } else {
      stagger.setAfter(STAGGER_NANOS);
    }
    dial(ip);
  }

  private void dial(@Nullable InetAddress ip) {
    Contender contender = new Contender();
    running.add(contender);
    try {
      Endpoint endpoint = new Endpoint(target.address(), ip, replicas.settings);
      contender.attempt = replicas.transport.connect(replicas.loop, endpoint, contender);
    } catch (Throwable e) {
      contender.onFailed(e);
    }
  }

  private void onFailure(Throwable cause) {
    if (over) {
      return;
    }
    failure = refusalOr(cause);
    if (!untried.isEmpty()) {
      dialNext();
    } else if (running.isEmpty()) {
      replica.onDialFailed(failure);
    }
  }

  /** The attempt on one address, and then its handshake. */
  private final class Contender implements Dialer {
    @Nullable Attempt attempt;
    @Nullable C connection;

    @Override
    public LinkHandler onConnected(Link link) {
      C handshaking = replica.newConnection(link);
      connection = handshaking;
      handshaking.start();
      return handshaking;
    }

    @Override
    public void onFailed(Throwable cause) {
      running.remove(this);
      onFailure(cause);
    }

    String step() {
      return connection == null && attempt != null
          ? attempt.step()
          : "waiting for the native handshake (a plain-only service needs dialect=plain)";
    }

    void giveUp() {
      if (connection != null) {
        connection.close(new IOException("the handshake was given up"));
      } else if (attempt != null) {
        attempt.cancel();
      }
    }
  }
}
