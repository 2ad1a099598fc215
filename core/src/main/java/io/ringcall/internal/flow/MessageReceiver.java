package io.ringcall.internal.flow;

import io.ringcall.internal.dialect.Outbox;
import io.ringcall.internal.loop.EventLoop;
import io.ringcall.internal.payload.SpareBuffers;
import io.ringcall.internal.payload.TrailingArray;
import io.ringcall.internal.wire.Body;
import io.ringcall.internal.wire.NativeFrame;
import io.ringcall.internal.wire.WireException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Puts together one connection's large messages. Those that are {@link Pace#PUSHED} come one at a
 * time in each of two lanes, so at most two ever hold memory. Any other first claims its whole size
 * from the budget. Owned by the loop.
 */
public final class MessageReceiver {
  /** Whoever expects a message. It hears at most once, and not after {@link #discard}. */
  public interface Recipient {
    /**
     * Takes the whole message, and the duty to release its claim. One with no claim is lent only
     * until this returns. Any other's bytes may go to {@link SpareBuffers} when they have been
     * read.
     */
    void onMessage(LargeMessage message, ClaimPool.@Nullable Claim claim);

    /** Is shown the first piece of a bulk message. See {@link TrailingArray#find}. */
    @Nullable TrailingArray findArray(ByteBuffer start, int length);

    /** Whether it keeps the claim for as long as a stream is open. */
    default boolean isLongLived() {
      return false;
    }

    /** The budget has too many long-lived claims to take this one. */
    default void onRefused(int length) {}
  }

  private static final int MIN_CLAIMED_BYTES_PER_LANE = 1 << 20;
  private static final int CONNECTIONS_TO_FILL_BUDGET = 4;

  public final UploadWindow uploadWindow;

  private final EventLoop loop;
  private final Outbox outbox;
  private final MemoryAccount account;

  /** Past this, a lane's next message does not ask for memory yet. */
  private final long maxClaimedBytes;

  private final Map<Integer, Arriving> byId = new HashMap<>(0);
  private final Lane smallLane = new Lane();
  private final Lane bulkLane = new Lane();
  private boolean tellsOfMemory;
  private int grantedAndUnfinished;
  private boolean pieceSinceLastBeat;

  MessageReceiver(EventLoop loop, Outbox outbox, MemoryAccount account) {
    this.loop = loop;
    this.outbox = outbox;
    this.account = account;
    this.uploadWindow = new UploadWindow(outbox, account.budget);
    this.maxClaimedBytes =
        Math.max(MIN_CLAIMED_BYTES_PER_LANE, account.budget.limit / CONNECTIONS_TO_FILL_BUDGET);
  }

  /** The peer understands an upload window, and being told that its message has been taken. */
  void tellOfMemory() {
    tellsOfMemory = true;
  }

  /** The messages that have been announced and are not yet whole. */
  public int size() {
    return byId.size();
  }

  public boolean has(int id) {
    return !byId.isEmpty() && byId.containsKey(id);
  }

  /** Takes an announcement, whose length has been checked. Nothing is allocated before a piece. */
  public void expect(int id, int length, Pace pace, Recipient recipient) {
    Arriving message =
        new Arriving(
            id, length, pace, recipient, MemoryAccount.isBulk(length) ? bulkLane : smallLane);
    if (byId.putIfAbsent(id, message) != null) {
      throw new WireException(
          "a large message was announced before the last with its id was whole");
    }
    if (pace == Pace.PREPAID) {
      claim(message, true);
    } else if (pace == Pace.EAGER && message.lane.claimedBytes < maxClaimedBytes) {
      claim(message, true);
    } else if (pace != Pace.PUSHED) {
      message.lane.beforeClaim.add(message);
      claimForOldest(message.lane);
    }
  }

  /** Returns false for a piece that no message needs next, such as one that left too early. */
  public boolean onPiece(int id, int position, ByteBuffer buffer, int piece, int length) {
    pieceSinceLastBeat = true;
    Arriving message = byId.get(id);
    if (message == null
        || !(message.granted || message.pace == Pace.PUSHED)
        || message.received != position) {
      return false;
    }
    if (length == 0 || length > message.length - position) {
      throw new WireException(
          "a piece of %d bytes at %d does not fit its message of %d"
              .formatted(length, position, message.length));
    }
    LargeMessage content =
        message.content == null ? allocate(message, buffer, piece, length) : message.content;
    content.put(position, buffer, piece, length);
    message.received += length;
    if (message.received == message.length) {
      forget(message);
      if (tellsOfMemory && message.pace == Pace.EAGER) {
        outbox.signal(NativeFrame.PROCEED, id, NativeFrame.TAKEN, 0);
      }
      if (tellsOfMemory && message.pace != Pace.PUSHED) {
        uploadWindow.topUp(message.length);
      }
      message.recipient.onMessage(content, message.claim);
      if (message.claim == null) {
        SpareBuffers.give(content.bytes);
      }
      claimForOldest(message.lane);
    }
    return true;
  }

  /** Gives up the id's message, and frees its memory. Harmless if there is none. */
  public void discard(int id) {
    Arriving message = byId.isEmpty() ? null : byId.get(id);
    if (message != null) {
      forget(message);
      if (message.claim != null) {
        message.claim.release();
      }
      claimForOldest(message.lane);
    }
  }

  /** Returns whether the peer holds memory for a message that it is not sending. */
  boolean onBeat() {
    boolean stuck = grantedAndUnfinished > 0 && !pieceSinceLastBeat;
    pieceSinceLastBeat = false;
    return stuck;
  }

  void close() {
    smallLane.beforeClaim.clear();
    bulkLane.beforeClaim.clear();
    uploadWindow.close();
    List.copyOf(byId.keySet()).forEach(this::discard);
  }

  private LargeMessage allocate(Arriving message, ByteBuffer buffer, int piece, int length) {
    if (message.pace == Pace.PUSHED) {
      if (message.lane.pushed != null) {
        throw new WireException("the pieces of a large message began inside another's");
      }
      message.lane.pushed = message;
      account.addHeld(message.length);
    }
    TrailingArray array =
        message.lane == bulkLane
            ? message.recipient.findArray(Body.copy(buffer, piece, length), message.length)
            : null;
    message.content = new LargeMessage(message.length, array);
    return message.content;
  }

  private void claimForOldest(Lane lane) {
    while (!lane.beforeClaim.isEmpty() && lane.claimedBytes < maxClaimedBytes) {
      Arriving oldest = lane.beforeClaim.iterator().next();
      lane.beforeClaim.remove(oldest);
      claim(oldest, false);
    }
  }

  private void claim(Arriving message, boolean alreadyOnItsWay) {
    ClaimPool claims = account.budget.claims;
    Runnable later = () -> loop.post(() -> onGranted(message, true));
    ClaimPool.Claim claim =
        claims.claim(
            message.length, message.recipient.isLongLived(), message.pace == Pace.PREPAID, later);
    if (claim == null) {
      forget(message);
      message.recipient.onRefused(message.length);
      return;
    }
    message.claim = claim;
    message.lane.claimedBytes += message.length;
    if (claim.wasGrantedAtOnce()) {
      onGranted(message, !alreadyOnItsWay);
    }
  }

  private void onGranted(Arriving message, boolean tellPeer) {
    if (byId.get(message.id) == message) {
      message.granted = true;
      grantedAndUnfinished++;
      if (tellPeer) {
        outbox.signal(NativeFrame.PROCEED, message.id, 0, 0);
      }
    }
  }

  private void forget(Arriving message) {
    byId.remove(message.id);
    message.lane.beforeClaim.remove(message);
    message.lane.claimedBytes -= message.claim == null ? 0 : message.length;
    grantedAndUnfinished -= message.granted ? 1 : 0;
    if (message == message.lane.pushed) {
      message.lane.pushed = null;
      account.addHeld(-message.length);
    }
  }

  /** The messages of one range of sizes, which wait behind no others. */
  private static final class Lane {
    final Set<Arriving> beforeClaim = new LinkedHashSet<>(0);
    long claimedBytes;

    /** The pushed message whose pieces have begun. */
    @Nullable Arriving pushed;
  }

  /** A message that has been announced and is not yet whole. */
  private static final class Arriving {
    final int id;
    final int length;
    final Pace pace;
    final Recipient recipient;
    final Lane lane;
    ClaimPool.@Nullable Claim claim;
    boolean granted;
    @Nullable LargeMessage content;
    int received;

    Arriving(int id, int length, Pace pace, Recipient recipient, Lane lane) {
      this.lane = lane;
      this.id = id;
      this.length = length;
      this.pace = pace;
      this.recipient = recipient;
    }
  }
}
