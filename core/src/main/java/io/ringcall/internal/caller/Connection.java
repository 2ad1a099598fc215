package io.ringcall.internal.caller;

import io.ringcall.DeviceFunction;
import io.ringcall.internal.config.Settings;
import io.ringcall.internal.flow.MemoryBudget;
import io.ringcall.internal.loop.EventLoop;
import io.ringcall.internal.payload.SlotReader;
import io.ringcall.internal.replica.Replica;
import io.ringcall.internal.replica.ReplicaConnection;
import io.ringcall.internal.wire.Welcome;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One link to one service, in either dialect. Owned by the loop. Prints as its address. */
interface Connection extends ReplicaConnection {
  /** Hears what becomes of a connection's slots and of its link. */
  interface Listener {
    /** An exchange has been answered. Its slot is free or, on a draining connection, gone. */
    void onReleased(Exchange<?, ?> exchange, boolean slotIsGone);

    /** A closing service has refused the exchange without running it, so it may go elsewhere. */
    void onTurnedAway(Exchange<?, ?> exchange);

    /** A call has had no answer that it should have had. */
    void onFault(Connection on, String problem);

    /** The exchange's slot has gone with the connection. */
    void onLost(Exchange<?, ?> exchange);

    /** The link, or the memory for large requests, has room again. */
    void onRoom();

    /** The link has freed everything, and needs the loop no more. */
    void onLinkGone();
  }

  /** What all of one device's connections share. */
  record Shared(
      EventLoop loop,
      Settings settings,
      MemoryBudget budget,
      DeviceCounters counters,
      @Nullable SharedLimits limits,
      InterfaceCheck interfaces,
      Listener listener) {}

  Replica<Connection> replica();

  /** The slots that are leased, or could be now. */
  int capacity();

  /** How many exchanges like this one it would take now. */
  int roomFor(Exchange<?, ?> exchange);

  /** Runs the exchange's codec, and calls neither the listener nor the exchange's adapter. */
  SendOutcome send(Exchange<?, ?> exchange, long nowNanos);

  /** The function as this service's version of it must be written and read. */
  default <A extends @Nullable Object, R extends @Nullable Object> DeviceFunction<A, R> resolve(
      DeviceFunction<A, R> function) {
    return function;
  }

  /** Tells the service, if the dialect can. The slot stays leased until the answer. */
  void cancel(Exchange<?, ?> exchange);

  /** Frees an answered exchange's slot, which goes to the oldest waiter at once. */
  void release(Exchange<?, ?> exchange);

  /**
   * Looks once for the result of its only exchange, on a thread that has borrowed the loop.
   *
   * @return false if something else has come, which is for the loop's own thread
   */
  default boolean pollForResult() {
    return false;
  }

  /** Whether the link is slow but alive, so that an overdue answer may still be on its way. */
  default boolean isCatchingUp() {
    return false;
  }

  /** A slot is still unanswered long after its deadline. The exchange must leave it. */
  default void onUnanswered(Exchange<?, ?> exchange, Throwable cause) {
    close(cause);
  }

  SlotReader reader();

  /** Finishes the sentence "the arguments take N bytes, and ...". */
  String limit();

  /** Likely causes to add to a time-out, or nothing. */
  String timeoutHint();

  String transport();

  /** Null on the plain dialect, which has no table. */
  @Nullable List<Welcome.Entry> functions();
}
