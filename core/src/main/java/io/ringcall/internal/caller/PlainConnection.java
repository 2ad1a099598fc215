package io.ringcall.internal.caller;

import static io.ringcall.internal.wire.PlainFrame.HEADER_LENGTH;

import io.ringcall.DeviceCallException;
import io.ringcall.DeviceCallException.Reason;
import io.ringcall.Dialect;
import io.ringcall.internal.Heap;
import io.ringcall.internal.config.Scheme;
import io.ringcall.internal.dialect.FrameWriter;
import io.ringcall.internal.dialect.HeldFrames;
import io.ringcall.internal.link.Link;
import io.ringcall.internal.link.Rejection;
import io.ringcall.internal.loop.Tenant;
import io.ringcall.internal.payload.SlotReader;
import io.ringcall.internal.payload.SlotWriter;
import io.ringcall.internal.replica.Replica;
import io.ringcall.internal.wire.NativeFrame;
import io.ringcall.internal.wire.PlainFrame;
import io.ringcall.internal.wire.Status;
import io.ringcall.internal.wire.Welcome;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A caller of the plain dialect. Requests take ring positions in order and replies come back in
 * that order, but are matched by id, so that a lost one fails one call and no other.
 */
final class PlainConnection implements Connection, Tenant {
  // One key for all held replies, as their order tells of a loss.
  private static final int IN_ORDER = 0;

  private final Replica<Connection> replica;
  private final Shared shared;
  private final Link link;
  private final Scheme scheme;
  private final int ringSlots;
  private final int window;
  private final @Nullable ServiceSocket serviceSocket;
  private final FrameWriter frames;
  private final Leases leases;
  private final HeldFrames held;
  private final SlotReader reader = new SlotReader();

  private final int idBeforeFirst;
  private int lastId;
  private int writtenOffId;
  private boolean everAnswered;
  private boolean mayWriteOffASlot;
  private boolean draining;
  private boolean closed;

  /** Ids go on from the last connection's, whose late replies may still reach a lossy link. */
  PlainConnection(Replica<Connection> replica, Shared shared, Link link, int idBeforeFirst) {
    this.idBeforeFirst = idBeforeFirst;
    this.lastId = idBeforeFirst;
    this.replica = replica;
    this.shared = shared;
    this.link = link;
    this.scheme = shared.settings().scheme();
    this.ringSlots = shared.settings().slots(Dialect.PLAIN);
    this.window = shared.settings().callsInFlight();
    this.serviceSocket = ServiceSocket.of(shared.settings());
    this.frames = new FrameWriter(shared.loop(), link, link.maxFrameLength(), () -> {});
    this.leases = new Leases(shared, this);
    this.held = new HeldFrames(shared.loop(), this::receive);
    shared.loop().recovery().add(this);
  }

  @Override
  public void start() {
    replica.onOpen(this);
  }

  @Override
  public int lastId() {
    return lastId;
  }

  /** Lets a test start near the end of the ids. */
  void continueAfter(int id) {
    lastId = id;
  }

  @Override
  public Replica<Connection> replica() {
    return replica;
  }

  @Override
  public int capacity() {
    return draining ? leases.size() : window;
  }

  @Override
  public int roomFor(Exchange<?, ?> exchange) {
    boolean full = frames.isFull() || (serviceSocket != null && !serviceSocket.hasRoom());
    return draining || full || exchange.isStream() ? 0 : window - leases.size();
  }

  @Override
  public SendOutcome send(Exchange<?, ?> call, long nowNanos) {
    if (!frames.claimSlot()) {
      return SendOutcome.Progress.NO_ROOM;
    }
    SlotWriter payload = frames.openInSlot(frames.slotCapacity());
    DeviceCallException failure = call.encode(payload, this);
    int length = (int) payload.length();
    payload.close();
    if (failure != null) {
      return new SendOutcome.Refused(failure);
    }
    // Replies free slots in order, so ids in flight are consecutive and a lap cannot meet one.
    lastId = lastId + 1 == PlainFrame.FILLER_ID ? lastId + 2 : lastId + 1;
    PlainFrame.putHeader(
        frames.buffer(),
        frames.offset(),
        PlainFrame.REQUEST_MAGIC,
        call.function.id(),
        length,
        lastId,
        0);
    frames.commit(HEADER_LENGTH + length);
    if (serviceSocket != null) {
      serviceSocket.onSent(HEADER_LENGTH + length);
    }
    leases.add(call, lastId);
    shared.counters().onSent(call, false);
    return SendOutcome.Progress.SENT;
  }

  @Override
  public void onFrame(ByteBuffer buffer, int offset, int length) {
    if (closed) {
      return;
    }
    if (held.isEmpty() && !shared.loop().turn().isSpent()) {
      receive(buffer, offset, length);
    } else {
      held.add(IN_ORDER, buffer, offset, length);
    }
  }

  private boolean receive(ByteBuffer buffer, int offset, int length) {
    shared.loop().workFor(shared.settings().classLoader());
    try {
      match(buffer, offset, length);
    } catch (OutOfMemoryError full) {
      Heap.awaitRoomAfter(full);
      close(full);
    }
    return false;
  }

  private void match(ByteBuffer buffer, int offset, int length) {
    if (length < HEADER_LENGTH || PlainFrame.magic(buffer, offset) != PlainFrame.RESPONSE_MAGIC) {
      onForeignFrame(buffer, offset, length);
      return;
    }
    int id = PlainFrame.id(buffer, offset);
    Exchange<?, ?> call = leases.oldest();
    while (call != null && call.id != id) {
      call = call.next();
    }
    if (call != null) {
      everAnswered = true;
      mayWriteOffASlot = scheme.isUnreliable();
      failThoseBefore(call);
      deliver(call, buffer, offset, length - HEADER_LENGTH);
    } else if (id != PlainFrame.FILLER_ID) {
      onUnmatched(id);
    }
  }

  @Override
  public void cancel(Exchange<?, ?> call) {
    // The plain dialect has no cancel.
  }

  @Override
  public void release(Exchange<?, ?> call) {
    leases.remove(call);
    if (serviceSocket != null) {
      serviceSocket.onAnswered();
    }
    shared.listener().onReleased(call, draining);
    closeIfDrained();
  }

  // One lost frame must not cost the session: CUDA-Q's service takes one caller in its life.
  @Override
  public void onUnanswered(Exchange<?, ?> call, Throwable cause) {
    if (mayWriteOffASlot) {
      mayWriteOffASlot = false;
      writtenOffId = call.id;
      release(call);
    } else {
      close(cause);
    }
  }

  @Override
  public void drain() {
    draining = true;
    closeIfDrained();
  }

  @Override
  public void close(@Nullable Throwable cause) {
    if (!closed) {
      closed = true;
      draining = true;
      held.clear();
      frames.close();
      List<Exchange<?, ?>> lost = leases.clear();
      // A listener closes a connection that never spoke: for a plain caller that is no event.
      replica.onEnded(this, cause, lastId != idBeforeFirst);
      leases.fail(lost, cause);
    }
  }

  @Override
  public void onWritable() {
    frames.onWritable();
    shared.listener().onRoom();
  }

  @Override
  public void onEndOfInput() {
    held.afterLast(() -> close(new EOFException("the service closed the connection")));
  }

  @Override
  public void onClosed(@Nullable Throwable cause) {
    held.afterLast(() -> finish(cause));
  }

  @Override
  public void onMemoryRanOut(Throwable cause) {
    close(cause);
  }

  @Override
  public void onLoopLost(Throwable cause) {
    close(cause);
  }

  @Override
  public boolean isCatchingUp() {
    return !held.isEmpty();
  }

  private void finish(@Nullable Throwable cause) {
    shared.loop().recovery().remove(this);
    close(cause);
    shared.listener().onLinkGone();
  }

  @Override
  public SlotReader reader() {
    return reader;
  }

  @Override
  public String limit() {
    return frames.describeSlot();
  }

  @Override
  public String timeoutHint() {
    if (!everAnswered) {
      return "; this connection has never had an answer: check that both ends have the same geometry (here slots=%d, slot-size=%d), and that the function exists, as CUDA-Q does not answer an unknown function"
          .formatted(ringSlots, link.maxFrameLength());
    }
    return scheme.isUnreliable()
        ? "; a frame may have been lost, and a CUDA-Q service that misses a request or is sent an unknown function falls out of step and answers no more"
        : "";
  }

  @Override
  public String transport() {
    return link.peer().transport();
  }

  @Override
  public @Nullable List<Welcome.Entry> functions() {
    return null;
  }

  @Override
  public String toString() {
    return replica.toString();
  }

  private void deliver(Exchange<?, ?> call, ByteBuffer buffer, int offset, int received) {
    int status = PlainFrame.code(buffer, offset);
    long length = status == Status.OK ? PlainFrame.payloadLength(buffer, offset) : 0;
    if (length <= received) {
      call.onReply(this, status, buffer, offset + HEADER_LENGTH, (int) length);
      return;
    }
    release(call);
    if (length > frames.slotCapacity()) {
      call.fail(
          this, Reason.TOO_LARGE, true, "the result takes " + length + " bytes, and " + limit());
    } else {
      call.fail(this, Reason.PROTOCOL, true, frames.describeShortfall(length, received));
    }
  }

  private void failThoseBefore(Exchange<?, ?> answered) {
    for (Exchange<?, ?> call; (call = leases.oldest()) != null && call != answered; ) {
      release(call);
      String problem = "the request or its reply was lost: a later request has been answered";
      shared.listener().onFault(this, problem);
      call.retryOrFail(this, call.failure(this, Reason.UNAVAILABLE, 0, true, problem, null));
    }
  }

  private void onUnmatched(int id) {
    shared.counters().countStaleReply();
    boolean sentHere =
        id != writtenOffId && Integer.compareUnsigned(lastId - id, lastId - idBeforeFirst) < 0;
    if (scheme.has(Scheme.Trait.RERUNS_AFTER_LOSS) && sentHere) {
      // Every further request would make it run another old one.
      close(
          new IOException(
              "the service has fallen out of step: it answered request %s a second time, so after a lost request it is running old ones again; restart it"
                  .formatted(Integer.toUnsignedString(id))));
    }
  }

  private void onForeignFrame(ByteBuffer buffer, int offset, int length) {
    if (scheme.isUnreliable()) {
      shared.counters().countStaleReply();
    } else if (length >= HEADER_LENGTH
        && NativeFrame.isMarked(buffer, offset)
        && NativeFrame.type(buffer, offset) == NativeFrame.REJECT) {
      close(Rejection.read(buffer, offset, length));
    } else {
      int magic = length < Integer.BYTES ? 0 : PlainFrame.magic(buffer, offset);
      close(
          new IOException(
              "a reply begins with the magic 0x%08x, not 0x%08x"
                  .formatted(magic, PlainFrame.RESPONSE_MAGIC)));
    }
  }

  private void closeIfDrained() {
    if (draining && leases.size() == 0) {
      close(null);
    }
  }
}
