package io.ringcall.roce.internal;

import io.ringcall.internal.link.Link;
import io.ringcall.internal.link.LinkHandler;
import io.ringcall.internal.link.Peer;
import io.ringcall.internal.loop.Alarm;
import io.ringcall.internal.loop.EventLoop;
import io.ringcall.jni.internal.CompletionQueues;
import io.ringcall.jni.internal.PeerPath;
import io.ringcall.jni.internal.QueuePair;
import io.ringcall.jni.internal.QueuePair.PairShape;
import io.ringcall.jni.internal.ShimLayout;
import io.ringcall.jni.internal.VerbsException;
import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A link over one queue pair: its sends, its waits for room, and its end. Subclasses lay frames out
 * in its memory. Owned by the loop.
 *
 * <p>A send's queue entry and bytes are the device's until it, or a later one, has completed. Only
 * some are signalled, but always enough that a full queue holds one. Receives are posted again with
 * the next send, in the same crossing.
 */
abstract class QueueLink implements Link {
  /** The most bytes to send inline; 0 sends everything from registered memory. */
  static final String INLINE_PROPERTY = "ringcall.roce.inline";

  static final int CACHE_LINE = 64;

  private static final int DEFAULT_INLINE = 256;
  private static final int MAX_SIGNAL_INTERVAL = 16;
  private static final int SEND_BIT = 1 << 31;
  private static final long MAX_DRAIN_NANOS = TimeUnit.SECONDS.toNanos(1);

  private enum State {
    OPEN,
    /** Closing: waits for what has been committed to leave. */
    DRAINING,
    /** Does nothing more, and is freed outside the poll. */
    ENDED,
    FREED
  }

  final EventLoop loop;
  final QueuePair pair;
  final SharedQueues queues;
  final int key;

  LinkHandler handler = new SetUpHandler(cause -> {});

  private final Adapter adapter;
  private final PairShape shape;
  private final Peer peer;
  private final int signalInterval;
  private final Alarm drainDeadline;
  private final Runnable scheduledFlush = this::runScheduledFlush;

  private State state = State.OPEN;
  private @Nullable Throwable failure;
  private @Nullable Throwable sendFailure;
  private long sendsAdded;
  private long sendsRetired;
  private int unsignalledSends;
  private boolean causeUnknown;
  private int tasksOffLoop;
  private boolean wantsRoom;
  private boolean awaitingSends;
  private boolean flushScheduled;

  /** The shape's send depth includes the one entry that closing needs. */
  QueueLink(EventLoop loop, LocalEnd end, PairShape shape, Peer peer) throws VerbsException {
    this.loop = loop;
    this.shape = shape;
    this.peer = peer;
    this.signalInterval = Math.max(1, Math.min(shape.sendDepth() / 4, MAX_SIGNAL_INTERVAL));
    this.drainDeadline = loop.newAlarm(this::end);
    this.adapter = RoceDriver.of(loop).adapter(end);
    try {
      queues = adapter.queuesFor(shape);
      pair = new QueuePair(queues.completions(), end.port().number(), end.partitionIndex(), shape);
    } catch (VerbsException | RuntimeException e) {
      adapter.trim();
      throw e;
    }
    key = queues.add(this, shape);
  }

  static int maxInline() {
    return Math.max(0, Integer.getInteger(INLINE_PROPERTY, DEFAULT_INLINE));
  }

  static int alignUp(int bytes) {
    return (bytes + CACHE_LINE - 1) & -CACHE_LINE;
  }

  /** A receive has completed. {@code tag} is the one that it was added with. */
  abstract void onReceive(int tag, boolean isWrite, int immediate, int length);

  /** Whether a frame of {@link #maxFrameLength} would fit. */
  abstract boolean hasRoom();

  /** Turns what has been committed, and is not yet a send, into one. */
  void addPendingSends() {}

  /** Whether closing must send a fence, to learn that the sends before it have arrived. */
  boolean needsFence() {
    return unsignalledSends > 0;
  }

  /**
   * An unreliable link stays open while its port is down, as its peer may be unable to connect
   * again.
   */
  void onPortDown(int port, String description) {}

  void onFreed() {}

  /**
   * Whether sends fail as soon as the peer has closed, when its last frames may still be unread.
   */
  boolean hearsOfCloseBySending() {
    return false;
  }

  /** Whether the loop must see send completions at once, though no claim waits for room. */
  boolean needsCompletions() {
    return false;
  }

  /**
   * Posts the receives, then connects off the loop, and tells {@code next} on it if all is well.
   */
  final void connect(PeerPath route, long patienceNanos, Runnable next) {
    post();
    offLoop(
        () -> {
          pair.connect(route, patienceNanos);
          return route;
        },
        connected -> {
          if (isOpen()) {
            next.run();
          }
        },
        this::fail);
  }

  /** As {@link OffLoop#run}. The link is not freed meanwhile, since that would block the loop. */
  final <T> void offLoop(Callable<T> work, Consumer<T> onResult, Consumer<Throwable> onFailure) {
    tasksOffLoop++;
    OffLoop.run(
        loop,
        work,
        result -> backOnLoop(() -> onResult.accept(result)),
        cause -> backOnLoop(() -> onFailure.accept(cause)));
  }

  /** Gives the link to its user, who may write to it or close it at once. */
  final void open(Function<Link, LinkHandler> user) {
    handler = new SetUpHandler(cause -> {});
    try {
      handler = user.apply(this);
    } catch (RuntimeException | Error e) {
      end();
      throw e;
    }
  }

  final @Nullable Throwable failure() {
    return failure;
  }

  final boolean isOpen() {
    return state == State.OPEN;
  }

  final boolean hasEnded() {
    return state == State.ENDED || state == State.FREED;
  }

  @Override
  public final Peer peer() {
    return peer;
  }

  @Override
  public final ByteBuffer sendBuffer() {
    return pair.outbound();
  }

  @Override
  public final void flush() {
    if (isOpen()) {
      addPendingSends();
      if (pair.unpostedSends() > 0) {
        post();
      }
    }
  }

  @Override
  public final void close() {
    if (!isOpen()) {
      return;
    }
    addPendingSends();
    if (needsFence()) {
      pair.addFence(nextSignalledId());
    }
    post();
    if (!isOpen()) {
      failure = null;
    } else if (isDrained()) {
      end();
    } else {
      state = State.DRAINING;
      awaitSends(true);
      drainDeadline.setAfter(MAX_DRAIN_NANOS);
    }
  }

  /** Ends the link without draining. Only the first cause is told. */
  final void fail(Throwable cause) {
    if (isOpen()) {
      failure = cause;
    }
    end();
  }

  final void end() {
    if (state == State.OPEN || state == State.DRAINING) {
      state = State.ENDED;
      drainDeadline.cancel();
      awaitSends(false);
      loop.post(this::free);
    }
  }

  final void onCompletion(int id, CompletionQueues completions, int index) {
    int status = completions.status(index);
    if (status != 0) {
      onFailedCompletion(id < 0, status);
    } else if (id < 0) {
      onSent(id);
    } else if (isOpen()) {
      onReceive(
          id, completions.isWrite(index), completions.immediate(index), completions.length(index));
    }
  }

  final void addReceive(int tag, int offset, int length) {
    pair.addReceive((long) key << Integer.SIZE | tag, offset, length);
  }

  /** The caller has checked {@link #hasSendEntries}. */
  final void addSend(int flags, int offset, int length, int remoteOffset, int immediate) {
    if (++unsignalledSends == signalInterval || (flags & ShimLayout.SIGNALLED) != 0) {
      unsignalledSends = 0;
      flags |= ShimLayout.SIGNALLED;
    }
    pair.addSend(nextSendId(), flags, offset, length, remoteOffset, immediate);
  }

  /** The id of a request that the caller adds to the pair itself, and signals. */
  final long nextSignalledId() {
    unsignalledSends = 0;
    return nextSendId();
  }

  final boolean hasSendEntries(int count) {
    return sendsAdded - sendsRetired + count < shape.sendDepth();
  }

  final long sendsAdded() {
    return sendsAdded;
  }

  final long sendsRetired() {
    return sendsRetired;
  }

  /** What a claim returns when it must wait. */
  final int noRoom() {
    if (isOpen()) {
      wantsRoom = true;
      awaitSends(true);
    }
    return NO_ROOM;
  }

  final void offerRoom() {
    if (wantsRoom && isOpen() && hasRoom()) {
      wantsRoom = false;
      awaitSends(needsCompletions());
      handler.onWritable();
    }
  }

  /** Posts everything at the end of this turn, even if the handler sends nothing. */
  final void flushLater() {
    if (!flushScheduled) {
      flushScheduled = true;
      loop.flushLater(scheduledFlush);
    }
  }

  /** Makes the loop look for send completions, and wake for them, until the next one. */
  final void awaitSends(boolean awaiting) {
    if (awaiting != awaitingSends) {
      awaitingSends = awaiting;
      queues.countLinksAwaitingSends(awaiting ? 1 : -1);
    }
  }

  /** Sends have completed on an open link. */
  void onSendsRetired() {}

  // A flushed completion only says that something else went wrong, which an event or the other
  // queue may tell.
  private void onFailedCompletion(boolean send, int status) {
    boolean flushed = status == RdmaFailures.FLUSHED;
    if (flushed && isOpen()) {
      adapter.readDescriptors();
    }
    if (send && isOpen() && hearsOfCloseBySending()) {
      failAfterArrivals(RdmaFailures.ofCompletion(true, status));
      return;
    }
    if (isOpen() || (causeUnknown && !flushed)) {
      failure =
          Objects.requireNonNullElseGet(sendFailure, () -> RdmaFailures.ofCompletion(send, status));
      causeUnknown = flushed;
    }
    end();
  }

  private void failAfterArrivals(Throwable cause) {
    if (sendFailure == null) {
      sendFailure = cause;
      queues.whenDrained(() -> fail(cause));
    }
  }

  private void onSent(int id) {
    sendsRetired = sendsAdded - (((int) sendsAdded - id) & ~SEND_BIT);
    if (isOpen()) {
      onSendsRetired();
      awaitSendsIfNeeded();
      offerRoom();
    } else if (isDrained()) {
      end();
    }
  }

  // What has just retired may have closed the link, which then waits for its own reasons.
  private void awaitSendsIfNeeded() {
    if (isOpen()) {
      awaitSends(wantsRoom || needsCompletions());
    }
  }

  private long nextSendId() {
    return (long) key << Integer.SIZE | Integer.toUnsignedLong((int) ++sendsAdded | SEND_BIT);
  }

  private boolean isDrained() {
    return sendsAdded - sendsRetired == unsignalledSends;
  }

  private void runScheduledFlush() {
    flushScheduled = false;
    if (isOpen()) {
      addPendingSends();
      post();
    }
  }

  final void post() {
    try {
      if (sendFailure == null && pair.unpostedSends() + pair.unpostedReceives() > 0) {
        pair.post();
      }
    } catch (VerbsException e) {
      if (hearsOfCloseBySending()) {
        failAfterArrivals(e);
      } else {
        fail(e);
      }
    }
  }

  private void backOnLoop(Runnable outcome) {
    try {
      outcome.run();
    } finally {
      tasksOffLoop--;
      free();
    }
  }

  private void free() {
    if (state == State.ENDED && tasksOffLoop == 0) {
      state = State.FREED;
      pair.close();
      queues.remove(key, shape);
      adapter.trim();
      onFreed();
      handler.onClosed(failure);
    }
  }
}
