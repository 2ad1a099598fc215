package io.ringcall.internal.flow;

import io.ringcall.internal.config.Settings;
import io.ringcall.internal.dialect.NativeEnd;
import io.ringcall.internal.link.Link;
import io.ringcall.internal.loop.Alarm;
import io.ringcall.internal.loop.EventLoop;
import io.ringcall.internal.payload.SlotWriter;
import io.ringcall.internal.wire.Feature;
import io.ringcall.internal.wire.NativeFrame;
import io.ringcall.internal.wire.Status;
import io.ringcall.internal.wire.Terms;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Either end of a native connection, with its large messages, its memory, and the streams that wait
 * for room on it. Owned by the loop.
 */
public abstract class FlowEnd extends NativeEnd {
  /** How long a source may stay quiet, at the least, before it loses the memory booked for it. */
  private static final long SWEEP_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

  public final MemoryAccount account;
  public final ExpectedSizes resultSizes;
  public final MessageSender messagesOut;
  public final MessageReceiver messagesIn;

  private final Set<Runnable> waitingForRoom = new LinkedHashSet<>(0);
  private final Set<ItemSender<?>> sendersWithBookings = new LinkedHashSet<>(0);
  private final Alarm sweep;
  private final AtomicBoolean turnDue = new AtomicBoolean();
  private final Runnable wakeForTurn = this::wakeForTurn;
  private boolean streamsGoFirst;

  // Since its last turn in the line for the budget's memory for unsent messages.
  private boolean wasServed;
  private boolean wasRefused;

  protected FlowEnd(EventLoop loop, Link link, Settings settings, MemoryBudget budget) {
    this(loop, link, settings, new MemoryAccount(budget));
  }

  @SuppressWarnings("this-escape") // No callback runs before the link is handed over.
  private FlowEnd(EventLoop loop, Link link, Settings settings, MemoryAccount account) {
    super(loop, link, settings, account);
    this.account = account;
    this.resultSizes = account.budget.resultSizes;
    this.messagesOut = new MessageSender(outbox, account);
    this.messagesIn = new MessageReceiver(loop, outbox, account);
    this.sweep = loop.newAlarm(this::sweepBookings);
  }

  /**
   * Whether work may start that is expected to send a message of this length, or 0 for one frame.
   * If not, {@link #onRoom} runs when that may have changed.
   */
  public final boolean mayProduce(int length) {
    if (length <= outbox.slotCapacity()) {
      return account.allowsMore(false);
    }
    boolean bulk = MemoryAccount.isBulk(length);
    if (!account.allowsMore(bulk)) {
      return false;
    }
    WaitingLine line = account.budget.unsent.line;
    if (account.budgetHasRoomFor(length) && (!bulk || line.isTurnOf(wakeForTurn))) {
      wasServed |= bulk;
      return true;
    }
    wasRefused = true;
    if (!hasEnded()) {
      line.join(wakeForTurn);
    }
    return hasEnded();
  }

  /** Applies the agreed terms, and starts the heartbeat. */
  protected final void beginFlow(Terms agreed, int peerLivenessMillis) {
    begin(agreed, peerLivenessMillis);
    if (agreed.has(Feature.GROWING_WINDOWS)) {
      messagesOut.useBothLanes();
      messagesIn.tellOfMemory();
    }
  }

  /** Takes a WINDOW frame, whose extra word is a count of bytes. */
  protected final void onWindow(LongConsumer window, long extra) {
    if (!terms().has(Feature.GROWING_WINDOWS)) {
      throw unexpected(NativeFrame.WINDOW);
    }
    window.accept(NativeFrame.demand(extra));
  }

  /** The pace of a large message from a caller, whose frame has these flags. */
  public final Pace paceOf(int flags, Pace unlessPrepaid) {
    return (flags & NativeFrame.FLAG_PREPAID) != 0 && terms().has(Feature.GROWING_WINDOWS)
        ? Pace.PREPAID
        : unlessPrepaid;
  }

  /** How this end sends a stream's item of this length, if it is large. */
  protected abstract Pace paceOfItem(long length);

  /** Calls that waited for the link or for memory may try again. No codec is running. */
  protected abstract void onRoomForCalls();

  /**
   * No more frames will be received, and the messages on their way in or out are gone. Called once.
   *
   * @param cause null if this end chose to close
   */
  protected abstract void onFlowEnded(@Nullable Throwable cause);

  @Override
  public final void onUnsentBytes(long change) {
    account.addUnsent(change, false);
  }

  @Override
  public final void sendPieces() {
    if (messagesOut.sendPieces()) {
      onRoom();
    }
  }

  // Whoever goes first may take all of the room, so streams and calls take turns.
  @Override
  public final void onRoom() {
    streamsGoFirst = !streamsGoFirst;
    if (streamsGoFirst) {
      resumeStreams();
      onRoomForCalls();
    } else {
      onRoomForCalls();
      resumeStreams();
    }
  }

  @Override
  protected boolean onBeat() {
    messagesOut.uploadCredit.giveBackUnused();
    return messagesIn.onBeat();
  }

  @Override
  protected final void onEnded(@Nullable Throwable cause) {
    messagesOut.close();
    messagesIn.close();
    waitingForRoom.clear();
    sweep.cancel();
    account.budget.unsent.line.leave(wakeForTurn);
    onFlowEnded(cause);
  }

  /** Runs {@code resume} once, when the link has room again or a large message has been freed. */
  public final void waitForRoom(Runnable resume) {
    waitingForRoom.add(resume);
  }

  public final void stopWaitingForRoom(Runnable resume) {
    waitingForRoom.remove(resume);
  }

  /** Sends the payload that is open in the outbox, as one item of a stream. */
  void sendItem(int id, SlotWriter payload) {
    messagesOut.send(payload, NativeFrame.ITEM, id, Status.OK, 0, paceOfItem(payload.length()));
  }

  /** Has the sender swept now and then, for as long as it has memory booked. */
  void watchBooking(ItemSender<?> sender) {
    if (sendersWithBookings.add(sender) && sendersWithBookings.size() == 1 && !hasEnded()) {
      sweep.setAfter(SWEEP_NANOS);
    }
  }

  void stopWatchingBooking(ItemSender<?> sender) {
    sendersWithBookings.remove(sender);
  }

  private void sweepBookings() {
    sendersWithBookings.removeIf(sender -> !sender.sweepBooking());
    if (!sendersWithBookings.isEmpty()) {
      sweep.setAfter(SWEEP_NANOS);
    }
  }

  private void wakeForTurn() {
    if (turnDue.compareAndSet(false, true)) {
      loop.post(this::takeTurn);
    }
  }

  // A connection stays first in the line until it has been served, and then goes to its end.
  private void takeTurn() {
    turnDue.set(false);
    if (hasEnded()) {
      return;
    }
    wasRefused = false;
    onRoom();
    WaitingLine line = account.budget.unsent.line;
    if (wasServed || !wasRefused) {
      line.leave(wakeForTurn);
    }
    if (wasRefused && !hasEnded()) {
      line.join(wakeForTurn);
    }
    wasServed = false;
  }

  // The first in the line goes to its end, so that no stream takes all the room each time.
  private void resumeStreams() {
    if (!waitingForRoom.isEmpty()) {
      List<Runnable> line = new ArrayList<>(waitingForRoom);
      waitingForRoom.clear();
      line.forEach(Runnable::run);
      if (waitingForRoom.remove(line.get(0))) {
        waitingForRoom.add(line.get(0));
      }
    }
  }
}
