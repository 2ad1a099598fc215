package io.ringcall.internal.caller;

import io.ringcall.DeviceCallException;
import io.ringcall.DeviceCallException.Reason;
import io.ringcall.DeviceFunction;
import io.ringcall.internal.Closing;
import io.ringcall.internal.Log;
import io.ringcall.internal.caller.Exchange.State;
import io.ringcall.internal.config.Option;
import io.ringcall.internal.config.Settings;
import io.ringcall.internal.flow.MemoryBudget;
import io.ringcall.internal.link.Hosts;
import io.ringcall.internal.link.Transport;
import io.ringcall.internal.loop.Alarm;
import io.ringcall.internal.loop.DeadlineQueue;
import io.ringcall.internal.loop.EventLoop;
import io.ringcall.internal.loop.Tenant;
import io.ringcall.internal.replica.Reachability;
import io.ringcall.internal.replica.Replicas;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The heart of a device: gives each exchange a slot on some connection, or makes it wait its turn.
 * Owned by the loop, except for {@link #submit} and {@link #close}. It holds a reference to the
 * loop until its last link has gone.
 */
public final class Dispatcher {
  private static final String SEND_FAILED = "memory ran out while a call was being sent";

  public final String name;

  /** What the user calls the device, or else its {@link #name}. */
  public final String alias;

  public final Settings settings;
  public final EventLoop loop;
  public final DeviceCounters counters;
  public final MemoryBudget budget;
  public final Closing closing = new Closing();

  final Replicas<Connection> replicas;
  final Balancer balancer;
  final Retries retries;

  /** Null unless the device may have guests, of which this may be one. */
  final @Nullable Guests guests;

  private enum Phase {
    OPEN,
    DRAINING,
    /** Everything has been failed, and links may still be closing. */
    STOPPED,
    RELEASED
  }

  private final Connections connections;
  private final SharedLimits.@Nullable SlotShare share;
  private final WaitingCalls waiting;
  private final CallBatch batch;
  private final UnsentFailures failures = new UnsentFailures(this);
  private final Tenant tenant = this::onLoopLost;
  private final Alarm graceOver;
  private final Set<String> reportedFunctions = new HashSet<>(0);
  private volatile boolean refusingCalls;
  private Phase phase = Phase.OPEN;

  /** Set while sending runs users' code, so that the calls which that makes wait their turn. */
  private boolean sending;

  /** Takes over the caller's reference to {@code loop}. */
  public Dispatcher(
      String name,
      String alias,
      Settings settings,
      Transport transport,
      EventLoop loop,
      Hosts hosts,
      @Nullable Guests guests) {
    SharedLimits limits = guests == null ? null : guests.limits;
    this.name = name;
    this.alias = alias;
    this.settings = settings;
    this.loop = loop;
    this.guests = guests;
    this.waiting = new WaitingCalls(this);
    this.batch = new CallBatch(this);
    this.share = limits == null ? null : limits.newShare(this, waiting::serve);
    this.counters =
        new DeviceCounters(
            settings.slots(settings.dialect()),
            settings.callsInFlight(),
            settings.get(Option.MAX_WAITING),
            settings.scheme().toString(),
            limits);
    this.balancer = new Balancer(loop, waiting::serve);
    this.retries = new Retries(this);
    this.graceOver = loop.newAlarm(this::stop);
    this.budget = limits == null ? new MemoryBudget(MemoryBudget.limitOf(settings)) : limits.memory;
    Connection.Shared shared =
        new Connection.Shared(
            loop,
            settings,
            budget,
            counters,
            limits,
            new InterfaceCheck(name, settings),
            new ConnectionEvents());
    this.connections = new Connections(shared, this::onConnectionsChanged);
    this.replicas = new Replicas<>(name, loop, settings, transport, hosts, connections);
    loop.recovery().add(tenant);
  }

  /** The replicas, for whoever names them or waits for a connection. */
  public Replicas<?> replicas() {
    return replicas;
  }

  /** How many connected replicas are out of service for failing. Any thread. */
  public int ejectedReplicas() {
    return balancer.ejected();
  }

  /** Takes a new exchange, from any thread. */
  void submit(Exchange<?, ?> exchange, long inheritedNanos) {
    if (refusingCalls) {
      refuse(exchange, failures.closed(exchange));
    } else if (!counters.admit(exchange)) {
      waiting.onFull();
      refuse(exchange, failures.tooManyWait(exchange));
    } else {
      if (guests != null) {
        guests.onSubmitted(exchange, this);
      }
      if (loop.mayRunInline()) {
        batch.add(exchange, inheritedNanos);
      } else {
        post(exchange, inheritedNanos);
      }
    }
  }

  private void post(Exchange<?, ?> exchange, long inheritedNanos) {
    exchange.setDeadlines(loop.nanoTime(), inheritedNanos);
    if (!loop.post(exchange)) {
      counters.withdraw(exchange);
      refuse(exchange, failures.closed(exchange));
    }
  }

  /** Starts an exchange that was posted. */
  void start(Exchange<?, ?> exchange) {
    loop.workFor(settings.classLoader());
    batch.startAll();
    start(exchange, loop.nanoTime());
  }

  /** Starts an exchange whose deadlines are set. */
  void start(Exchange<?, ?> exchange, long now) {
    if (isStopped()) {
      failUnsent(exchange, failures.closed(exchange));
    } else if (balancer.size() > 0 || !failIfFast(exchange)) {
      if (sending || waiting.anyAheadOf(exchange) || !trySend(exchange, now)) {
        makeWait(exchange, now);
      }
      waiting.serve();
    }
  }

  // A cancel that came while the exchange was in the batch found nothing to unlink.
  private void makeWait(Exchange<?, ?> exchange, long now) {
    if (exchange.hasEnded()) {
      retire(exchange);
    } else {
      waiting.add(exchange, now);
    }
  }

  boolean isSending() {
    return sending;
  }

  /** Returns false if the exchange must wait, and true if it has been sent or has ended. */
  boolean trySend(Exchange<?, ?> exchange, long now) {
    sending = true;
    try {
      return send(exchange, now);
    } catch (OutOfMemoryError full) {
      onNoMemoryToSend(exchange, full);
      return true;
    } finally {
      sending = false;
    }
  }

  // A connection may be halfway through the request, so the loop has them all start again.
  private void onNoMemoryToSend(Exchange<?, ?> exchange, OutOfMemoryError full) {
    loop.recovery().onFailure(SEND_FAILED, full);
    if (exchange.connection == null) {
      if (exchange.state != State.RETIRED) {
        retire(exchange);
      }
      refuse(exchange, exchange.failure(name, Reason.UNAVAILABLE, 0, true, SEND_FAILED, full));
    }
  }

  private boolean send(Exchange<?, ?> exchange, long now) {
    if (exchange.hasEnded()) {
      retire(exchange);
      return true;
    }
    if (exchange.deadlineNanos - now <= 0) {
      failUnsent(exchange, failures.waitedTooLong(exchange));
      return true;
    }
    for (Connection best; (best = balancer.choose(exchange)) != null; ) {
      SendOutcome outcome =
          share == null || exchange.isStream()
              ? best.send(exchange, now)
              : share.send(exchange, best, now);
      if (outcome == null) {
        break;
      } else if (outcome == SendOutcome.Progress.SENT
          || outcome == SendOutcome.Progress.ANNOUNCED) {
        balancer.onSent(best);
        retries.onSent(exchange, now);
        exchange.onSent(best, outcome == SendOutcome.Progress.SENT);
        return true;
      } else if (outcome instanceof SendOutcome.Refused refused) {
        failUnsent(exchange, refused.error());
        return true;
      } else if (outcome == SendOutcome.Progress.NO_MEMORY) {
        exchange.state = State.WAITING_FOR_MEMORY;
      }
    }
    DeviceCallException hopeless = failures.ifHopeless(exchange, waiting);
    if (hopeless != null) {
      failUnsent(exchange, hopeless);
    }
    return hopeless != null;
  }

  /** Returns whether it has failed an exchange that will not wait for an unreachable service. */
  private boolean failIfFast(Exchange<?, ?> exchange) {
    DeviceCallException failure = failures.ifFailsFast(exchange);
    if (failure != null) {
      exchange.unlink();
      failUnsent(exchange, failure);
    }
    return failure != null;
  }

  void failUnsent(Exchange<?, ?> exchange, DeviceCallException error) {
    retire(exchange);
    refuse(exchange, error);
  }

  private void refuse(Exchange<?, ?> exchange, DeviceCallException error) {
    loop.runOrDefer(() -> exchange.fail(error));
  }

  void onCancelled(Exchange<?, ?> exchange) {
    Connection connection = exchange.connection;
    if (connection != null) {
      connection.cancel(exchange);
    } else if (exchange.unlink()) {
      retire(exchange);
    }
  }

  void onWaitedTooLong(Exchange<?, ?> exchange) {
    DeviceCallException failure = failures.waitedTooLong(exchange);
    exchange.unlink();
    retire(exchange);
    exchange.fail(failure);
  }

  void reportForgotten(DeviceFunction<?, ?> function, DeviceCallException error) {
    if (reportedFunctions.add(function.name())) {
      Log.warn("a fire-and-forget call failed (logged once): " + error.getMessage());
    }
  }

  /** Counts in again an exchange that has failed, to wait out its back-off in {@code pause}. */
  void readmit(Exchange<?, ?> exchange, DeadlineQueue<Exchange<?, ?>> pause) {
    exchange.state = State.TURNED_AWAY;
    counters.admitAnyway(exchange);
    counters.onQueued(exchange);
    pause.add(exchange);
  }

  /** Puts an exchange that has been sent before ahead of those that have not. */
  void sendAgain(Exchange<?, ?> exchange) {
    exchange.state = State.TURNED_AWAY;
    if (!failIfFast(exchange)) {
      waiting.addTurnedAway(exchange);
      waiting.serve();
    }
  }

  private void onConnectionsChanged() {
    if (balancer.size() == 0) {
      waiting.forgetRates();
    }
    balancer.setMembers(replicas.connections());
    recountSlots();
    waiting.serve();
    if (replicas.reachability() == Reachability.UNREACHABLE) {
      waiting.toList().forEach(this::failIfFast);
    }
    waiting.prune();
    stopIfDrained();
  }

  private void recountSlots() {
    counters.setSlots(connections.capacity(), replicas.isConnected());
  }

  /** Refuses new calls and, after those it has if {@code gracefully}, closes. Any thread. */
  public void close(boolean gracefully) {
    refusingCalls = true;
    loop.post(gracefully ? this::drain : this::startBatchAndStop);
  }

  // The batch's calls were made before the close, and a fire-and-forget one must still leave.
  private void startBatchAndStop() {
    try {
      loop.workFor(settings.classLoader());
      batch.startAll();
    } finally {
      stop();
    }
  }

  private void drain() {
    if (phase == Phase.OPEN) {
      phase = Phase.DRAINING;
      graceOver.setAfter(settings.nanos(Option.GRACE));
      stopIfDrained();
    }
  }

  /** Stops in a later step of the turn, when no connection is in the middle of a frame. */
  private void stopIfDrained() {
    if (phase == Phase.DRAINING && counters.isIdle()) {
      graceOver.setAfter(0);
    }
  }

  boolean isClosing() {
    return refusingCalls;
  }

  private boolean isStopped() {
    return phase == Phase.STOPPED || phase == Phase.RELEASED;
  }

  private void stop() {
    if (isStopped()) {
      return;
    }
    phase = Phase.STOPPED;
    graceOver.cancel();
    List<Exchange<?, ?>> unsent = retries.clear();
    unsent.addAll(waiting.clear());
    for (Exchange<?, ?> exchange : unsent) {
      retire(exchange);
      exchange.fail(failures.closed(exchange));
    }
    replicas.close();
    connections.closeAll();
    releaseIfDone();
  }

  // A link that was being dialled went with the loop, and will never say so.
  private void onLoopLost(Throwable cause) {
    refusingCalls = true;
    try {
      stop();
    } finally {
      closing.complete();
    }
  }

  private void releaseIfDone() {
    if (phase == Phase.STOPPED && !connections.anyLinkLives()) {
      phase = Phase.RELEASED;
      loop.recovery().remove(tenant);
      loop.release();
      closing.complete();
    }
  }

  private void retire(Exchange<?, ?> exchange) {
    assert exchange.state != State.RETIRED;
    exchange.state = State.RETIRED;
    counters.retire(exchange);
    stopIfDrained();
  }

  private final class ConnectionEvents implements Connection.Listener {
    @Override
    public void onReleased(Exchange<?, ?> exchange, boolean slotIsGone) {
      retire(exchange);
      if (slotIsGone) {
        recountSlots();
      }
      waiting.serve();
    }

    @Override
    public void onTurnedAway(Exchange<?, ?> exchange) {
      recountSlots();
      sendAgain(exchange);
    }

    @Override
    public void onFault(Connection on, String problem) {
      balancer.onFault(on, problem);
    }

    @Override
    public void onLost(Exchange<?, ?> exchange) {
      retire(exchange);
    }

    @Override
    public void onRoom() {
      waiting.serve();
    }

    @Override
    public void onLinkGone() {
      connections.onLinkGone();
      releaseIfDone();
    }
  }
}
