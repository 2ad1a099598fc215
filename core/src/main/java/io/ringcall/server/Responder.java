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
  /** The unfinished call that will answer, if the answer was not immediate. */
  @Nullable ServedCall call;

  /** The shared buffers that {@link #call} has borrowed, if any. */
  @Nullable Borrowing borrowing;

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
