package io.ringcall.client;

import io.ringcall.internal.dialect.LargeMessage;
import io.ringcall.internal.dialect.Outbox;
import io.ringcall.internal.wire.NativeFrame;
import java.util.HashMap;
import java.util.Map;

/** The encoded copies of one connection's large requests. Owned by the loop. */
final class LargeRequests {
  /** Past this, further long requests wait unencoded. */
  private static final long MAX_BYTES = 16 << 20;

  private final Outbox outbox;
  private final Map<Integer, LargeMessage> byId = new HashMap<>(0);
  private long bytes;

  LargeRequests(Outbox outbox) {
    this.outbox = outbox;
  }

  boolean isFull() {
    return bytes >= MAX_BYTES;
  }

  boolean has(int id) {
    return !byId.isEmpty() && byId.containsKey(id);
  }

  /** An eager one is kept until it is answered, as the service may ask for its pieces again. */
  void add(int id, LargeMessage request, int payloadLength) {
    byId.put(id, request);
    bytes += request.length();
    if (payloadLength <= NativeFrame.EAGER_LIMIT) {
      outbox.queue(request);
    } else {
      request.whenSent(() -> remove(id));
    }
  }

  void proceed(int id) {
    LargeMessage request = byId.get(id);
    if (request != null) {
      outbox.queue(request);
    }
  }

  /** Sends no more of it. Harmless for a request that is not large. */
  void remove(int id) {
    LargeMessage request = byId.isEmpty() ? null : byId.remove(id);
    if (request != null) {
      bytes -= request.length();
      outbox.withdraw(request);
    }
  }
}
