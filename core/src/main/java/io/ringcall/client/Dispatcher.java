package io.ringcall.client;

import io.ringcall.DeviceCallException;
import io.ringcall.DeviceCallException.Reason;
import io.ringcall.DeviceFunction;
import io.ringcall.DeviceFunction.Kind;
import io.ringcall.Dialect;
import io.ringcall.internal.Closing;
import io.ringcall.internal.HandlerContext;
import io.ringcall.internal.Log;
import io.ringcall.internal.config.Option;
import io.ringcall.internal.config.Settings;
import io.ringcall.internal.config.Values;
import io.ringcall.internal.link.Hosts;
import io.ringcall.internal.link.Transport;
import io.ringcall.internal.loop.Activity;
import io.ringcall.internal.loop.Alarm;
import io.ringcall.internal.loop.DeadlineQueue;
import io.ringcall.internal.loop.EventLoop;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The heart of a device: gives each exchange a slot on some connection, or makes it wait its turn.
 * Owned by the loop, except for {@link #submit} and {@link #close}. It holds a reference to the
 * loop until its last link has gone.
 */
final class Dispatcher {
  final String name;
  final Settings settings;
  final EventLoop loop;
  final Counters counters;
  final Replicas replicas;
  final Closing closing = new Closing();

  private final DeadlineQueue<Exchange<?, ?>> waitingCalls;
  private final DeadlineQueue<Exchange<?, ?>> waitingBulky;
  private final DeadlineQueue<Exchange<?, ?>> waitingStreams;
  private final Alarm graceOver;
  private final Set<String> reportedFunctions = new HashSet<>(0);

  private volatile boolean refusingCalls;
  private boolean sending;
  private boolean draining;
  private boolean stopped;
  private int liveLinks;

  Dispatcher(String name, Settings settings, Transport transport, Hosts hosts) {
    this.name = name;
    this.settings = settings;
    this.loop = transport.acquireLoop(settings, 0);
    this.counters =
        new Counters(
            settings.slots(settings.dialect()),
            settings.get(Option.MAX_WAITING),
            settings.scheme().toString());
    this.waitingCalls = new DeadlineQueue<>(loop, this::onWaitedTooLong);
    this.waitingBulky = new DeadlineQueue<>(loop, this::onWaitedTooLong);
    this.waitingStreams = new DeadlineQueue<>(loop, this::onWaitedTooLong);
    this.graceOver = loop.newAlarm(this::stop);
    this.replicas = new Replicas(this, transport, hosts);
  }

  /** Takes a new exchange, from any thread. */
  void submit(Exchange<?, ?> exchange) {
    boolean inline = loop.mayRunInline();
    long now = loop.nanoTime();
    setDeadline(exchange, now, inline);
    if (refusingCalls) {
      exchange.refuse(closedFailure(exchange));
    } else if (!counters.admit(exchange)) {
      String problem =
          "no slot is free, and %d calls already wait (max-waiting)%s"
              .formatted(settings.get(Option.MAX_WAITING), replicas.whyUnreachable());
      exchange.refuse(exchange.failure(name, Reason.OVERLOADED, 0, false, problem, null));
    } else if (inline) {
      start(exchange, now);
    } else if (!loop.post(exchange)) {
      counters.withdraw(exchange);
      exchange.fail(closedFailure(exchange));
    }
  }

  private static void setDeadline(Exchange<?, ?> exchange, long now, boolean inLoop) {
    long own = exchange.route.timeoutNanos() - exchange.route.spentNanos();
    long inherited = HandlerContext.nanosLeft(exchange.subscriber().currentContext());
    if (inherited == HandlerContext.NO_DEADLINE && !inLoop) {
      inherited = HandlerContext.nanosLeft(HandlerContext.ofThread());
    }
    if (exchange.function.kind() == Kind.FIRE_AND_FORGET) {
      // It is meant to outlast the handler that makes it.
      inherited = HandlerContext.NO_DEADLINE;
    }
    exchange.deadlineInherited = inherited < own;
    exchange.deadlineNanos = now + Math.min(inherited, own);
  }

  void start(Exchange<?, ?> exchange) {
    start(exchange, loop.nanoTime());
  }

  private void start(Exchange<?, ?> exchange, long now) {
    if (stopped) {
      failUnsent(exchange, closedFailure(exchange));
      return;
    }
    if (sending || !queueOf(exchange).isEmpty() || !sendGuarded(exchange, now)) {
      queueOf(exchange).add(exchange);
    }
    serveWaiters();
  }

  /** Sends as many waiting exchanges as there is room for, the oldest first. */
  void serveWaiters() {
    if (!sending && waitingCalls.size() + waitingBulky.size() + waitingStreams.size() > 0) {
      while (serveOldest(waitingStreams)
          || serveOldest(waitingBulky)
          || serveOldest(waitingCalls)) {
        // The condition does the work.
      }
    }
  }

  private boolean serveOldest(DeadlineQueue<Exchange<?, ?>> waiting) {
    Exchange<?, ?> oldest = waiting.first();
    if (oldest == null
        || !(oldest.isStream() || replicas.hasRoomFor(oldest) || replicas.isRefused())) {
      return false;
    }
    waiting.remove(oldest);
    if (sendGuarded(oldest, loop.nanoTime())) {
      return true;
    }
    if (queueOf(oldest) != waiting) {
      queueOf(oldest).add(oldest);
      return true;
    }
    waiting.addBefore(oldest, waiting.first());
    return false;
  }

  // Codecs and subscribers run in here, and the calls that they make must wait their turn.
  private boolean sendGuarded(Exchange<?, ?> exchange, long now) {
    sending = true;
    try {
      return send(exchange, now);
    } finally {
      sending = false;
    }
  }

  /** Returns false if the exchange must wait, and true if it has been sent or has ended. */
  private boolean send(Exchange<?, ?> exchange, long now) {
    if (exchange.hasEnded()) {
      retire(exchange);
      return true;
    }
    if (exchange.deadlineNanos - now <= 0) {
      failUnsent(exchange, neverSent(exchange));
      return true;
    }
    for (Connection best; (best = replicas.roomiest(exchange)) != null; ) {
      if (best.send(exchange, now)) {
        return true;
      }
    }
    DeviceCallException hopeless = whyNotWait(exchange);
    if (hopeless != null) {
      failUnsent(exchange, hopeless);
    }
    return hopeless != null;
  }

  private @Nullable DeviceCallException whyNotWait(Exchange<?, ?> exchange) {
    if (exchange.isStream() && settings.dialect() == Dialect.PLAIN) {
      String problem = "the plain dialect cannot carry a stream";
      return exchange.failure(name, Reason.PROTOCOL, 0, false, problem, null);
    }
    DeviceCallException refusal = replicas.refusal();
    if (refusal != null) {
      return exchange.failure(
          name, refusal.reason(), refusal.status(), false, Log.describe(refusal), refusal);
    }
    int maxStreams = settings.get(Option.MAX_STREAMS);
    if (exchange.isStream() && (replicas.isConnected() || waitingStreams.size() >= maxStreams)) {
      String problem =
          "as many streams are open as the two ends allow (max-streams, %d here)"
              .formatted(maxStreams);
      return exchange.failure(name, Reason.OVERLOADED, 0, false, problem, null);
    }
    return null;
  }

  void failUnsent(Exchange<?, ?> exchange, DeviceCallException error) {
    retire(exchange);
    exchange.refuse(error);
  }

  void onCancelled(Exchange<?, ?> exchange) {
    Connection connection = exchange.connection;
    if (connection != null) {
      connection.cancel(exchange);
    } else if (queueOf(exchange).remove(exchange)) {
      retire(exchange);
    }
  }

  void onReleased(Exchange<?, ?> exchange, boolean slotIsGone) {
    retire(exchange);
    if (slotIsGone) {
      replicas.recount();
    }
    serveWaiters();
  }

  /** A closing service has refused the exchange without running it, so it may go elsewhere. */
  void onTurnedAway(Exchange<?, ?> exchange) {
    DeadlineQueue<Exchange<?, ?>> waiting = queueOf(exchange);
    Exchange<?, ?> newer = waiting.first();
    while (newer != null && newer.turnedAway) {
      newer = newer.next();
    }
    exchange.turnedAway = true;
    waiting.addBefore(exchange, newer);
    replicas.recount();
    serveWaiters();
  }

  private void onWaitedTooLong(Exchange<?, ?> exchange) {
    queueOf(exchange).remove(exchange);
    retire(exchange);
    exchange.fail(neverSent(exchange));
  }

  private DeviceCallException neverSent(Exchange<?, ?> exchange) {
    String why =
        !replicas.isConnected()
            ? replicas.whyUnreachable()
            : exchange.bulky
                ? "; it waited behind other large messages (the service's message-budget)"
                : "; it waited for one of " + counters.slots() + " slots (slots)";
    String problem = "never sent " + within(exchange) + why;
    return exchange.failure(name, Reason.TIMEOUT, 0, false, problem, replicas.lastError());
  }

  static String within(Exchange<?, ?> exchange) {
    return exchange.deadlineInherited
        ? "by the deadline of the handler that made the call"
        : "within " + Values.format(exchange.route.timeoutNanos()) + " (timeout)";
  }

  void reportForgotten(DeviceFunction<?, ?> function, DeviceCallException error) {
    if (reportedFunctions.add(function.name())) {
      Log.warn("a fire-and-forget call failed (logged once): " + error.getMessage());
    }
  }

  /** The loop's record of users' code, or null off the loop. */
  @Nullable Activity activityOfThisThread() {
    return loop.inLoop() ? loop.activity() : null;
  }

  /** Refuses new calls and, after those it has if {@code gracefully}, closes. Any thread. */
  void close(boolean gracefully) {
    refusingCalls = true;
    loop.post(gracefully ? this::drain : this::stop);
  }

  private void drain() {
    if (!draining && !stopped) {
      draining = true;
      graceOver.setAfter(settings.nanos(Option.GRACE));
      stopIfDrained();
    }
  }

  /** Stops in a later step of the turn, when no connection is in the middle of a frame. */
  void stopIfDrained() {
    if (draining && !stopped && counters.isIdle()) {
      graceOver.setAfter(0);
    }
  }

  private void stop() {
    if (stopped) {
      return;
    }
    stopped = true;
    liveLinks++;
    graceOver.cancel();
    for (DeadlineQueue<Exchange<?, ?>> waiting :
        List.of(waitingBulky, waitingCalls, waitingStreams)) {
      for (Exchange<?, ?> exchange : waiting.clear()) {
        retire(exchange);
        exchange.fail(closedFailure(exchange));
      }
    }
    replicas.close();
    onLinkGone();
  }

  void onLinkMade() {
    liveLinks++;
  }

  void onLinkGone() {
    if (--liveLinks == 0 && stopped) {
      loop.release();
      closing.complete();
    }
  }

  private void retire(Exchange<?, ?> exchange) {
    counters.retire(exchange);
    stopIfDrained();
  }

  private DeviceCallException closedFailure(Exchange<?, ?> exchange) {
    return exchange.failure(name, Reason.CLOSED, 0, false, "the device is closed", null);
  }

  private DeadlineQueue<Exchange<?, ?>> queueOf(Exchange<?, ?> exchange) {
    return exchange.isStream() ? waitingStreams : exchange.bulky ? waitingBulky : waitingCalls;
  }
}
