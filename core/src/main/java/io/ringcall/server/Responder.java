package io.ringcall.server;

import io.ringcall.internal.buffer.Borrowing;
import io.ringcall.internal.payload.SlotWriter;
import io.ringcall.internal.wire.Feature;
import io.ringcall.internal.wire.Refusal;
import org.jspecify.annotations.Nullable;

/**
 * The right and the duty to answer one request, in whichever dialect. It is answered exactly once,
 * by {@link #commit} or {@link #answer}, and then reused. Owned by the loop.
 */
abstract class Responder {
  /** Where the latest request is on its way to an answer. */
  enum State {
    /** No call holds it. A request that is answered as it is read never leaves this state. */
    FREE,
    /** Its request waits for its pieces, for memory or for a turn. */
    WAITING,
    /** The interceptors or the handler have started. */
    RUNNING,
    /** The handler has given its result, which waits for memory to be encoded in. */
    HOLDING_RESULT
  }

  /** The shared buffers that its call has borrowed, if any. */
  @Nullable Borrowing borrowing;

  private State state = State.FREE;

  /** The call that will answer. Null while the state is {@link State#FREE}. */
  private @Nullable ServedCall call;

  final State state() {
    return state;
  }

  final @Nullable ServedCall call() {
    return call;
  }

  /** False once that call has been answered, even if a later request has taken its place. */
  final boolean isHeldBy(ServedCall holder) {
    return call == holder;
  }

  /** Leaves the answer to a call that is {@link State#WAITING} or {@link State#RUNNING}. */
  final void handTo(ServedCall holder, State first) {
    assert state == State.FREE : state;
    state = first;
    call = holder;
  }

  final void onResultHeld() {
    assert state == State.RUNNING : state;
    state = State.HOLDING_RESULT;
  }

  /** Takes it back from its call, to answer now or to hand it to the call that runs. */
  final void takeBack() {
    state = State.FREE;
    call = null;
    Borrowing ended = borrowing;
    if (ended != null) {
      borrowing = null;
      ended.onCallEnded();
    }
  }

  abstract int maxResultLength();

  /** Finishes the sentence "the result takes N bytes, and ...". */
  abstract String limit();

  /** Whether a codec is writing to this connection, so that no other answer may start. */
  abstract boolean isEncoding();

  /**
   * Keeps a result until there is memory to encode it, and then runs {@code retry}, unless the call
   * has been answered meanwhile. Throws a {@link Refusal} if the result cannot be kept either.
   *
   * @return false if it need not wait
   */
  boolean holdUntilRoom(Object result, Runnable retry) {
    return false;
  }

  /** Opens the result's payload. Whoever opens closes. */
  abstract SlotWriter open();

  /** Throws a {@link Refusal}, with nothing sent, if the result cannot be held. */
  abstract void commit(SlotWriter payload);

  /** Answers with a status and no result. */
  abstract void answer(int status, String text);

  /** Answers with an encoded exception. Only a responder that has {@link Feature#NAMES} can. */
  void answerDeclared(byte[] exception) {
    throw new UnsupportedOperationException();
  }

  /** Whether the caller knows this extension of the native dialect. */
  boolean has(Feature feature) {
    return false;
  }

  /** Sends metadata ahead of the answer, if the connection can carry it. */
  void sendMetadata(int which, byte[] metadata) {}
}
