package io.ringcall.client;

import io.ringcall.internal.dialect.Assembly;
import io.ringcall.internal.wire.WireException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Queue;

/**
 * Puts together a service's large messages. Their pieces come one message at a time, in the order
 * announced, so only one ever holds memory. Owned by the loop.
 */
final class LargeReplies {
  /** Takes a whole message. */
  interface Receiver {
    void onMessage(int type, int id, int code, ByteBuffer buffer, int body, int length);
  }

  private record Announced(int type, int id, int code, Assembly assembly) {}

  private final Queue<Announced> announced = new ArrayDeque<>(0);
  private final Receiver receiver;

  LargeReplies(Receiver receiver) {
    this.receiver = receiver;
  }

  void announce(int type, int id, int code, long length, int maxLength, int maxMessages) {
    if (length > maxLength) {
      throw new WireException(
          "a message of %d bytes exceeds the limit of %d (max-message)"
              .formatted(length, maxLength));
    }
    if (announced.size() >= maxMessages) {
      throw new WireException("more large messages were announced than there are calls");
    }
    announced.add(new Announced(type, id, code, new Assembly((int) length)));
  }

  void onPiece(int id, int position, ByteBuffer buffer, int piece, int length) {
    Announced message = announced.peek();
    if (message == null || message.id != id || message.assembly.received() != position) {
      throw new WireException("a piece at " + position + " does not continue the oldest message");
    }
    ByteBuffer whole = message.assembly.add(buffer, piece, length);
    if (whole != null) {
      announced.remove();
      receiver.onMessage(message.type, id, message.code, whole, 0, whole.capacity());
    }
  }
}
