package io.ringcall.internal.flow;

import io.ringcall.internal.config.Settings;
import io.ringcall.internal.dialect.NativeEnd;
import io.ringcall.internal.link.Link;
import io.ringcall.internal.loop.EventLoop;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Either end of a native connection, with its large messages, its memory, and the streams that wait
 * for room on it. Owned by the loop.
 */
public abstract class FlowEnd extends NativeEnd {
  public final MemoryAccount account;
  public final MessageSender messagesOut;
  public final MessageReceiver messagesIn;

  private final Set<Runnable> waitingForRoom = new LinkedHashSet<>(0);
  private boolean streamsGoFirst;

  protected FlowEnd(EventLoop loop, Link link, Settings settings, MemoryBudget budget) {
    super(loop, link, settings);
    this.account = new MemoryAccount(budget);
    this.messagesOut = new MessageSender(outbox, account);
    this.messagesIn = new MessageReceiver(loop, outbox, account);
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
    account.addUnsent(change);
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
    return messagesIn.onBeat();
  }

  @Override
  protected final void onEnded(@Nullable Throwable cause) {
    messagesOut.close();
    messagesIn.close();
    waitingForRoom.clear();
    onFlowEnded(cause);
  }

  /** Runs {@code resume} once, when the link has room again or a large message has been freed. */
  void waitForRoom(Runnable resume) {
    waitingForRoom.add(resume);
  }

  void stopWaitingForRoom(Runnable resume) {
    waitingForRoom.remove(resume);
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
