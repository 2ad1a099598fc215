package io.ringcall.client;

import io.ringcall.internal.payload.SlotReader;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One link to one service, in either dialect. Owned by the loop. Prints as its address. */
interface Connection {
  /** The slots that are leased, or could be now. */
  int capacity();

  /** How many exchanges like this one it would take now. */
  int roomFor(Exchange<?, ?> exchange);

  /**
   * Sends the exchange, or fails it.
   *
   * @return false, with nothing sent, if there turned out to be no room; {@link #roomFor} is then 0
   *     until the dispatcher is asked to serve its waiters
   */
  boolean send(Exchange<?, ?> exchange, long nowNanos);

  /** Tells the service, if the dialect can. The slot stays leased until the answer. */
  void cancel(Exchange<?, ?> exchange);

  /** Frees an answered exchange's slot, which goes to the oldest waiter at once. */
  void release(Exchange<?, ?> exchange);

  /** A slot is still unanswered long after its deadline. The exchange must leave it. */
  default void onUnanswered(Exchange<?, ?> exchange, Throwable cause) {
    close(cause);
  }

  /** Takes nothing new, and closes when what it has is answered. */
  void drain();

  /**
   * Closes now, and fails what is in flight.
   *
   * @param cause null if this end chose to
   */
  void close(@Nullable Throwable cause);

  SlotReader reader();

  /** Finishes the sentence "the arguments take N bytes, and ...". */
  String limit();

  /** Likely causes to add to a time-out, or nothing. */
  String timeoutHint();

  String transport();

  /** Null on the plain dialect, which has no table. */
  @Nullable List<RemoteFunction> functions();
}
