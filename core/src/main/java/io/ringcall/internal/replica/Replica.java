package io.ringcall.internal.replica;

import io.ringcall.DeviceCallException;
import io.ringcall.internal.Log;
import io.ringcall.internal.config.Option;
import io.ringcall.internal.config.Values;
import io.ringcall.internal.link.Attempt;
import io.ringcall.internal.link.Dialer;
import io.ringcall.internal.link.Endpoint;
import io.ringcall.internal.link.Link;
import io.ringcall.internal.link.LinkHandler;
import io.ringcall.internal.loop.Alarm;
import io.ringcall.internal.loop.EventLoop;
import java.io.IOException;
import java.net.InetAddress;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Keeps one address connected, for ever, with jittered back-off. Owned by the loop. */
public final class Replica<C extends ReplicaConnection> implements Dialer {
  private static final long FIRST_BACKOFF_NANOS = TimeUnit.MILLISECONDS.toNanos(10);
  private static final long MAX_BACKOFF_NANOS = TimeUnit.SECONDS.toNanos(1);
  private static final double BACKOFF_GROWTH = 1.6;
  private static final double JITTER = 0.2;

  private final Target target;
  private final Replicas<C> replicas;
  private final EventLoop loop;
  private final Alarm retry;
  private final Alarm setUpTooSlow;

  /** At most one of these three is set: the look-up, the transport's attempt, the connection. */
  private @Nullable Object lookUp;

  private @Nullable Attempt attempt;
  private @Nullable C current;

  private boolean open;
  private boolean everOpen;
  private boolean retired;
  private long openedNanos;
  private long backoffNanos = FIRST_BACKOFF_NANOS;
  private int failures;
  private int lastId;
  private @Nullable DeviceCallException refusal;

  /** Why the last connection ended, which the errors of later attempts must not hide. */
  private String loss = "";

  private boolean troubleLogged;

  Replica(Target target, Replicas<C> replicas) {
    this.target = target;
    this.replicas = replicas;
    this.loop = replicas.loop;
    this.retry = loop.newAlarm(this::connect);
    this.setUpTooSlow = loop.newAlarm(this::onSetUpTooSlow);
  }

  /** The connection, if it takes calls. */
  @Nullable C openConnection() {
    return open ? current : null;
  }

  @Nullable DeviceCallException refusal() {
    return refusal;
  }

  void connect() {
    setUpTooSlow.setAfter(replicas.settings.nanos(Option.HANDSHAKE_TIMEOUT));
    if (target.ip() != null || !target.address().scheme().isNetwork()) {
      dial(target.ip());
      return;
    }
    Object token = new Object();
    lookUp = token;
    replicas
        .hosts
        .lookUp(target.address().host())
        .subscribe(
            ips -> afterLookUp(token, () -> dial(inTurn(ips))),
            error -> afterLookUp(token, () -> onFailed(error)));
  }

  private InetAddress inTurn(List<InetAddress> ips) {
    return ips.get(Math.floorMod(failures, ips.size()));
  }

  private void afterLookUp(Object token, Runnable next) {
    loop.post(
        () -> {
          if (lookUp == token) {
            lookUp = null;
            next.run();
          }
        });
  }

  private void dial(@Nullable InetAddress ip) {
    try {
      attempt =
          replicas.transport.connect(
              loop, new Endpoint(target.address(), ip, replicas.settings), this);
    } catch (RuntimeException | LinkageError e) {
      onFailed(e);
    }
  }

  @Override
  public LinkHandler onConnected(Link link) {
    attempt = null;
    C connection = replicas.listener.newConnection(this, link, lastId);
    current = connection;
    connection.start();
    return connection;
  }

  /** The connection has finished its handshake, and takes calls. */
  public void onOpen(C connection) {
    setUpTooSlow.cancel();
    boolean replacement = everOpen;
    if (troubleLogged) {
      Log.info("connected to " + this);
    }
    open = true;
    everOpen = true;
    openedNanos = loop.nanoTime();
    refusal = null;
    loss = "";
    troubleLogged = false;
    replicas.onOpen(connection, replacement);
  }

  @Override
  public void onFailed(Throwable cause) {
    attempt = null;
    refusal = cause instanceof DeviceCallException definite ? definite : null;
    String story = loss + "cannot connect to " + this + ": " + Log.describe(cause);
    logOnce(story);
    tryAgain(cause, story);
  }

  /** The connection finishes what it has, while another is made beside it. */
  public void onGoodbye(C connection) {
    if (connection == current) {
      IOException goodbye = new IOException("the service said goodbye");
      onLost(goodbye, false);
    }
  }

  public void onEnded(C connection, @Nullable Throwable cause, boolean worthLogging) {
    replicas.listener.onEnded(connection);
    lastId = connection.lastId();
    if (connection != current) {
      replicas.onChange();
      return;
    }
    Throwable why = cause == null ? new IOException("the link was closed") : cause;
    if (open) {
      onLost(why, worthLogging);
    } else {
      current = null;
      onFailed(why);
    }
  }

  private void onLost(Throwable cause, boolean worthLogging) {
    // A service that drops each connection at once must not be dialled at full speed.
    if (loop.nanoTime() - openedNanos > MAX_BACKOFF_NANOS) {
      backoffNanos = FIRST_BACKOFF_NANOS;
      failures = -1;
    }
    open = false;
    current = null;
    String story = "the connection to " + this + " ended: " + Log.describe(cause);
    loss = story + "; since then, ";
    if (worthLogging) {
      logOnce(story);
    }
    tryAgain(cause, story);
  }

  private void tryAgain(Throwable cause, String story) {
    setUpTooSlow.cancel();
    double jitter = ThreadLocalRandom.current().nextDouble(1 - JITTER, 1 + JITTER);
    retry.setAfter((long) (backoffNanos * jitter));
    backoffNanos = Math.min((long) (backoffNanos * BACKOFF_GROWTH), MAX_BACKOFF_NANOS);
    failures++;
    replicas.onTrouble(cause, story);
  }

  private void onSetUpTooSlow() {
    C handshaking = current;
    String step =
        handshaking != null
            ? "waiting for the native handshake (a plain-only service needs dialect=plain)"
            : attempt != null ? attempt.step() : "looking up the host";
    IOException cause =
        new IOException(
            "timed out after %s (handshake-timeout) while %s"
                .formatted(Values.format(replicas.settings.nanos(Option.HANDSHAKE_TIMEOUT)), step));
    if (handshaking != null) {
      handshaking.close(cause);
    } else {
      abandonSetUp();
      onFailed(cause);
    }
  }

  /** Connects no more. An open connection finishes what it has. */
  void retire() {
    retired = true;
    retry.cancel();
    setUpTooSlow.cancel();
    abandonSetUp();
    C connection = current;
    current = null;
    open = false;
    if (connection != null) {
      connection.drain();
    }
  }

  private void abandonSetUp() {
    lookUp = null;
    if (attempt != null) {
      attempt.cancel();
      attempt = null;
    }
  }

  private void logOnce(String story) {
    if (!troubleLogged && !retired) {
      troubleLogged = true;
      Log.warn(story + "; trying again until it works");
    }
  }

  @Override
  public String toString() {
    return target.toString();
  }
}
