package io.ringcall.internal.replica;

import io.ringcall.DeviceCallException;
import io.ringcall.internal.Log;
import io.ringcall.internal.config.Option;
import io.ringcall.internal.config.Values;
import io.ringcall.internal.link.Link;
import io.ringcall.internal.loop.Alarm;
import io.ringcall.internal.loop.EventLoop;
import java.io.IOException;
import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Keeps one address connected, for ever, with jittered back-off. Owned by the loop. */
public final class Replica<C extends ReplicaConnection> {
  private static final long FIRST_BACKOFF_NANOS = TimeUnit.MILLISECONDS.toNanos(10);
  private static final long MAX_BACKOFF_NANOS = TimeUnit.SECONDS.toNanos(1);
  private static final double BACKOFF_GROWTH = 1.6;
  private static final double JITTER = 0.2;

  final Health health = new Health();
  final long addressHash;

  private final Target target;
  private final String name;
  private final Replicas<C> replicas;
  private final EventLoop loop;
  private final Alarm retry;
  private final Alarm setUpTooSlow;

  /** At most one of these two is set. */
  private @Nullable StaggeredDial<C> dial;

  private @Nullable C current;

  private boolean lastDialFailed;
  private boolean everOpen;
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
    this.name = target.toString();
    this.addressHash = KeyHash.of(target.place());
    this.replicas = replicas;
    this.loop = replicas.loop;
    this.retry = loop.newAlarm(this::connect);
    this.setUpTooSlow = loop.newAlarm(this::onSetUpTooSlow);
  }

  /** The connection, if it takes calls. */
  @Nullable C openConnection() {
    return current;
  }

  boolean lastDialFailed() {
    return lastDialFailed;
  }

  @Nullable DeviceCallException refusal() {
    return refusal;
  }

  void connect() {
    setUpTooSlow.setAfter(replicas.settings.nanos(Option.HANDSHAKE_TIMEOUT));
    dial = new StaggeredDial<>(this, replicas, target);
    dial.start(failures);
  }

  C newConnection(Link link) {
    return replicas.listener.newConnection(this, link, lastId);
  }

  /** The connection has finished its handshake, and takes calls. */
  public void onOpen(C connection) {
    finishDial(connection);
    boolean replacement = everOpen;
    if (troubleLogged) {
      Log.info("connected to " + this);
    }
    current = connection;
    lastDialFailed = false;
    everOpen = true;
    openedNanos = loop.nanoTime();
    refusal = null;
    loss = "";
    troubleLogged = false;
    replicas.onOpen(connection, replacement);
  }

  void onDialFailed(Throwable cause) {
    finishDial(null);
    lastDialFailed = true;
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
    Throwable why = cause == null ? new IOException("the link was closed") : cause;
    if (connection == current) {
      onLost(why, worthLogging);
    } else if (dial == null || !dial.onEnded(connection, why)) {
      replicas.onChange();
    }
  }

  private void onLost(Throwable cause, boolean worthLogging) {
    // A service that drops each connection at once must not be dialled at full speed.
    if (loop.nanoTime() - openedNanos > MAX_BACKOFF_NANOS) {
      backoffNanos = FIRST_BACKOFF_NANOS;
      failures = -1;
    }
    current = null;
    String story = "the connection to " + this + " ended: " + Log.describe(cause);
    loss = story + "; since then, ";
    if (worthLogging) {
      logOnce(story);
    }
    tryAgain(cause, story);
  }

  private void tryAgain(Throwable cause, String story) {
    double jitter = ThreadLocalRandom.current().nextDouble(1 - JITTER, 1 + JITTER);
    retry.setAfter((long) (backoffNanos * jitter));
    backoffNanos = Math.min((long) (backoffNanos * BACKOFF_GROWTH), MAX_BACKOFF_NANOS);
    failures++;
    replicas.onTrouble(cause, story);
  }

  private void onSetUpTooSlow() {
    StaggeredDial<C> slow = Objects.requireNonNull(dial);
    String limit = Values.format(replicas.settings.nanos(Option.HANDSHAKE_TIMEOUT));
    String problem = "timed out after %s (handshake-timeout) while %s";
    onDialFailed(slow.refusalOr(new IOException(problem.formatted(limit, slow.step()))));
  }

  /** Connects no more. An open connection finishes what it has. */
  void retire() {
    retry.cancel();
    finishDial(null);
    C connection = current;
    current = null;
    if (connection != null) {
      connection.drain();
    }
  }

  private void finishDial(@Nullable C winner) {
    setUpTooSlow.cancel();
    StaggeredDial<C> finished = dial;
    dial = null;
    if (finished != null) {
      finished.finish(winner);
    }
  }

  private void logOnce(String story) {
    if (!troubleLogged) {
      troubleLogged = true;
      Log.warn(story + "; trying again until it works");
    }
  }

  @Override
  public String toString() {
    return name;
  }
}
