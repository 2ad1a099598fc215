package io.ringcall.internal.flow;

import static io.ringcall.internal.wire.NativeFrame.HEADER_LENGTH;

import io.ringcall.internal.dialect.Outbox;
import io.ringcall.internal.payload.SlotWriter;
import io.ringcall.internal.payload.SpareBuffers;
import io.ringcall.internal.wire.Body;
import io.ringcall.internal.wire.NativeFrame;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * Sends one connection's messages: as one frame if they fit, and else as an announcement and
 * pieces. A few pieces leave each turn, from two lanes that each send one message at a time, so
 * that bulk messages hold up no smaller ones. An id has at most one large message here, and nothing
 * else with that id may overtake it. Owned by the loop.
 */
public final class MessageSender {
  private static final int PIECE_BYTES_PER_TURN = 64 * 1024;

  public final UploadCredit uploadCredit;

  private final Outbox outbox;
  private final MemoryAccount account;
  private final Map<Integer, Departing> byId = new HashMap<>(0);
  private final Queue<Departing> smallLane = new ArrayDeque<>(0);
  private final Queue<Departing> bulkLane = new ArrayDeque<>(0);
  private boolean oneLane = true;
  private boolean smallGoesNext;
  private boolean anyFreed;

  MessageSender(Outbox outbox, MemoryAccount account) {
    this.outbox = outbox;
    this.account = account;
    this.uploadCredit = new UploadCredit(outbox);
  }

  /** The peer can take the pieces of a small message between those of a bulk one. */
  void useBothLanes() {
    oneLane = false;
  }

  /** Sends the payload that is open in the outbox. {@code pace} matters only if it is large. */
  public void send(SlotWriter payload, int kind, int id, int code, long extra, Pace pace) {
    if (payload.isInPlace() || payload.length() <= outbox.slotCapacity()) {
      outbox.send(payload, kind, id, code, extra);
    } else {
      sendLarge(payload, kind, id, code, extra, pace);
    }
  }

  private void sendLarge(SlotWriter payload, int kind, int id, int code, long extra, Pace pace) {
    int length = (int) payload.length();
    boolean prepaid = pace != Pace.PUSHED && uploadCredit.trySpend(length);
    ByteBuffer bytes = payload.startOfOverflow(outbox.slotCapacity());
    Departing message = new Departing(id, bytes, length, prepaid ? Pace.PREPAID : pace);
    int flags = NativeFrame.kind(0, prepaid ? NativeFrame.FLAG_PREPAID : 0, 0);
    try {
      announce(message, kind | flags, code, extra);
      // The first piece has the peer make its array, which takes longer than our copy meanwhile.
      if (payload.hasLateArray() && message == next()) {
        trySendPiece(message);
      }
    } finally {
      payload.copyLateArray();
    }
  }

  /** Sends a body of any length, which the peer must take. The array is not the caller's after. */
  public void push(byte[] body, int type, int id, int code) {
    ByteBuffer bytes = ByteBuffer.wrap(body);
    if (body.length <= outbox.slotCapacity()) {
      outbox.send(bytes, type, id, code, 0);
    } else {
      announce(new Departing(id, bytes, body.length, Pace.PUSHED), type, code, 0);
    }
  }

  /** Whether a large message with this id is still here. */
  public boolean has(int id) {
    return find(id) != null;
  }

  /**
   * Whether the peer has yet to say that it has memory for a message that was just announced.
   *
   * @param saysTaken whether this peer says so of an eager message too
   */
  public boolean awaitsMemory(int id, boolean saysTaken) {
    Departing message = find(id);
    return message != null
        && (message.pace == Pace.ON_PROCEED || (message.pace == Pace.EAGER && saysTaken));
  }

  /** Runs {@code task} once the large message that the id has is sent, unless the link closes. */
  public void afterMessage(int id, Runnable task) {
    Objects.requireNonNull(find(id)).afterwards = task;
  }

  /** The peer has memory for the id's message, and wants its pieces from the first. */
  public void proceed(int id) {
    Departing message = find(id);
    if (message != null && (message.pace == Pace.EAGER || message.pace == Pace.ON_PROCEED)) {
      queue(message);
    }
  }

  /** The peer has all of the id's eager message, so that need not be kept. */
  public void onTaken(int id) {
    Departing message = find(id);
    if (message != null && message.pace == Pace.EAGER) {
      withdraw(id);
    }
  }

  /** Sends no more of the id's large message, and frees it. Harmless if there is none. */
  public void withdraw(int id) {
    Departing message = find(id);
    if (message != null) {
      if (message.queued) {
        laneOf(message).remove(message);
      }
      free(message);
      outbox.flushLater();
    }
  }

  /** Sends some pieces. Returns whether any message has been freed since the last time. */
  boolean sendPieces() {
    int allowance = PIECE_BYTES_PER_TURN;
    // Each piece books the next flush, which carries on with the rest.
    for (Departing message; allowance > 0 && (message = next()) != null; ) {
      int length = trySendPiece(message);
      if (length == 0) {
        break;
      }
      allowance -= HEADER_LENGTH + length;
      if (message.sent == message.length) {
        onSent(laneOf(message).remove());
      }
    }
    boolean freed = anyFreed;
    anyFreed = false;
    return freed;
  }

  void close() {
    smallLane.clear();
    bulkLane.clear();
    List.copyOf(byId.values()).forEach(this::free);
  }

  /** Returns the piece's length, or 0 if the link is full. */
  private int trySendPiece(Departing message) {
    int length = Math.min(outbox.slotCapacity(), message.length - message.sent);
    if (!outbox.trySendPiece(message.id, message.bytes, message.sent, length)) {
      return 0;
    }
    smallGoesNext = laneOf(message) == bulkLane;
    message.sent += length;
    return length;
  }

  private @Nullable Departing next() {
    return bulkLane.isEmpty() || (smallGoesNext && !smallLane.isEmpty())
        ? smallLane.peek()
        : bulkLane.peek();
  }

  private Queue<Departing> laneOf(Departing message) {
    return message.bulkLane ? bulkLane : smallLane;
  }

  private @Nullable Departing find(int id) {
    return byId.isEmpty() ? null : byId.get(id);
  }

  private void announce(Departing message, int kind, int code, long extra) {
    if (outbox.isClosed()) {
      return;
    }
    if (byId.putIfAbsent(message.id, message) != null) {
      throw new IllegalStateException("id " + message.id + " already has a large message");
    }
    message.bulkLane = !oneLane && MemoryAccount.isBulk(message.length);
    account.addUnsent(message.bytes.capacity(), MemoryAccount.isBulk(message.length));
    int large = kind | NativeFrame.kind(0, NativeFrame.FLAG_LARGE, 0);
    ByteBuffer length = Body.allocate(Integer.BYTES).putInt(0, message.length);
    outbox.send(length, large, message.id, code, extra);
    if (message.pace != Pace.ON_PROCEED) {
      queue(message);
    }
  }

  private void queue(Departing message) {
    message.sent = 0;
    if (!message.queued) {
      message.queued = true;
      laneOf(message).add(message);
      outbox.flushLater();
    }
  }

  private void onSent(Departing message) {
    message.queued = false;
    if (message.pace != Pace.EAGER) {
      free(message);
    }
    if (message.afterwards != null) {
      message.afterwards.run();
    }
  }

  private void free(Departing message) {
    byId.remove(message.id);
    account.addUnsent(-message.bytes.capacity(), MemoryAccount.isBulk(message.length));
    SpareBuffers.give(message.bytes);
    anyFreed = true;
  }

  /** An encoded message that has been announced. */
  private static final class Departing {
    final int id;
    final ByteBuffer bytes;
    final int length;
    final Pace pace;
    int sent;
    boolean queued;
    boolean bulkLane;
    @Nullable Runnable afterwards;

    Departing(int id, ByteBuffer bytes, int length, Pace pace) {
      this.id = id;
      this.bytes = bytes;
      this.length = length;
      this.pace = pace;
    }
  }
}
