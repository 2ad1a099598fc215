package io.ringcall.internal.caller;

import io.ringcall.DeviceCallException;
import io.ringcall.DeviceCallException.Reason;
import io.ringcall.internal.Shedder;
import io.ringcall.internal.caller.Exchange.State;
import io.ringcall.internal.loop.DeadlineQueue;
import io.ringcall.internal.replica.Replica;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A dispatcher's exchanges that cannot be sent yet. Each kind waits in a line of its own, so that
 * it holds up no other: calls, calls that need memory, streams, and the calls whose key belongs to
 * one replica. It serves them in order, and sheds those that would be too late. Owned by the loop.
 */
final class WaitingCalls {
  private static final String FOR_A_SLOT = "a slot (slots)";

  private final Dispatcher dispatcher;
  private final Line calls;
  private final Line forMemory;
  private final Line streams;
  private final Map<Replica<?>, Line> byReplica = new HashMap<>(0);

  /** Walk it by index: serving one line may add another. */
  private final List<Line> keyed = new ArrayList<>(0);

  /** False only if nothing waits, which spares a healthy call every other look. */
  private boolean anyMayWait;

  WaitingCalls(Dispatcher dispatcher) {
    this.dispatcher = dispatcher;
    this.calls = new Line(FOR_A_SLOT);
    this.forMemory = new Line("memory (message-budget)");
    this.streams = new Line(null);
  }

  /** Whether an exchange has others of its kind ahead of it. */
  boolean anyAheadOf(Exchange<?, ?> exchange) {
    return anyMayWait && countLike(exchange) > 0;
  }

  int countLike(Exchange<?, ?> exchange) {
    return lineOf(exchange).queue.size();
  }

  /** A call was refused because too many wait. Any thread. */
  void onFull() {
    calls.shedder.onFull();
  }

  void add(Exchange<?, ?> exchange, long now) {
    Line line = lineOf(exchange);
    join(line, exchange, null);
    if (line.awaited != null) {
      line.shedder.onQueued(now, line.queue.size(), exchange.nanosLeftAt(now));
      shed(line, now);
    }
  }

  /** Puts an exchange that has been sent before ahead of those that have not. */
  void addTurnedAway(Exchange<?, ?> exchange) {
    Line line = lineOf(exchange);
    Exchange<?, ?> newer = line.queue.first();
    while (newer != null && newer.state == State.TURNED_AWAY) {
      newer = newer.next();
    }
    join(line, exchange, newer);
  }

  /** Sends as many as there is room for, the oldest first. */
  void serve() {
    if (anyMayWait && !dispatcher.isSending()) {
      serveAll();
    }
  }

  /** Nothing has been connected, and that must not be taken for slow service. */
  void forgetRates() {
    long now = dispatcher.loop.nanoTime();
    lines().forEach(line -> line.shedder.forget(now, line.queue.size()));
  }

  /** A copy, for walking them while they leave. */
  List<Exchange<?, ?>> toList() {
    return lines().flatMap(line -> line.queue.toList().stream()).toList();
  }

  List<Exchange<?, ?>> clear() {
    return lines().flatMap(line -> line.queue.clear().stream()).toList();
  }

  /** Forgets the keys' empty lines, whose replicas may be gone for good. */
  void prune() {
    keyed.stream().filter(Line::isEmpty).forEach(line -> line.queue.clear());
    keyed.removeIf(Line::isEmpty);
    byReplica.values().removeIf(Line::isEmpty);
  }

  private void join(Line line, Exchange<?, ?> exchange, @Nullable Exchange<?, ?> successor) {
    line.queue.addBefore(exchange, successor);
    anyMayWait = true;
    dispatcher.counters.onQueued(exchange);
  }

  private void serveAll() {
    while (serveOldest(streams)
        || serveOldest(forMemory)
        || serveOneWithKey()
        || serveOldest(calls)) {
      // The condition does the work.
    }
    boolean empty = calls.isEmpty() && forMemory.isEmpty() && streams.isEmpty();
    for (int i = 0; empty && i < keyed.size(); i++) {
      empty = keyed.get(i).isEmpty();
    }
    anyMayWait = !empty;
  }

  /** A call with no key can take any slot, so it goes first if it is the more urgent. */
  private boolean serveOneWithKey() {
    for (int i = 0; i < keyed.size(); i++) {
      Line line = keyed.get(i);
      Exchange<?, ?> oldest = line.queue.first();
      Exchange<?, ?> rival = calls.queue.first();
      boolean rivalFirst =
          oldest != null && rival != null && rival.deadlineNanos - oldest.deadlineNanos < 0;
      if ((rivalFirst && serveOldest(calls)) || serveOldest(line)) {
        return true;
      }
    }
    return false;
  }

  private boolean serveOldest(Line line) {
    Exchange<?, ?> oldest = line.queue.first();
    if (oldest == null
        || !(line == streams
            || dispatcher.balancer.choose(oldest) != null
            || lineOf(oldest) != line
            || dispatcher.replicas.refusal() != null)) {
      return false;
    }
    long now = dispatcher.loop.nanoTime();
    shed(line, now);
    if (line.queue.first() != oldest) {
      return true;
    }
    line.queue.remove(oldest);
    if (dispatcher.trySend(oldest, now)) {
      if (line.awaited != null && oldest.connection != null) {
        line.shedder.onServed(now, line.queue.size());
      }
      return true;
    }
    Line right = lineOf(oldest);
    right.queue.addBefore(oldest, right == line ? line.queue.first() : null);
    return right != line;
  }

  // Without a connection, waiting is no sign of overload.
  private void shed(Line line, long now) {
    String awaited = line.awaited;
    int sharers = line == calls ? 1 : Math.max(dispatcher.balancer.size(), 1);
    int slots = dispatcher.counters.slots() / sharers;
    for (Exchange<?, ?> oldest;
        awaited != null
            && (oldest = line.queue.first()) != null
            && dispatcher.replicas.isConnected()
            && line.shedder.shedsOldest(now, line.queue.size(), oldest.nanosLeftAt(now), slots); ) {
      String problem = line.shedder.explain(awaited);
      DeviceCallException failure =
          oldest.failure(dispatcher.name, Reason.OVERLOADED, 0, false, problem, null);
      line.queue.remove(oldest);
      dispatcher.failUnsent(oldest, failure);
    }
  }

  private Line lineOf(Exchange<?, ?> exchange) {
    if (exchange.state == State.WAITING_FOR_MEMORY) {
      return forMemory;
    }
    if (exchange.isStream()) {
      return streams;
    }
    Connection owner = exchange.hasKey() ? dispatcher.balancer.ownerOf(exchange) : null;
    return owner == null ? calls : lineOf(owner.replica());
  }

  private Line lineOf(Replica<?> replica) {
    Line line = byReplica.get(replica);
    if (line == null) {
      line = new Line(FOR_A_SLOT);
      byReplica.put(replica, line);
      keyed.add(line);
    }
    return line;
  }

  private Stream<Line> lines() {
    return Stream.concat(keyed.stream(), Stream.of(forMemory, calls, streams));
  }

  private final class Line {
    final DeadlineQueue<Exchange<?, ?>> queue =
        new DeadlineQueue<>(dispatcher.loop, dispatcher::onWaitedTooLong);
    final Shedder shedder = new Shedder();

    /** What its calls wait for, as a refusal words it. Null if it sheds nothing. */
    final @Nullable String awaited;

    Line(@Nullable String awaited) {
      this.awaited = awaited;
    }

    boolean isEmpty() {
      return queue.isEmpty();
    }
  }
}
