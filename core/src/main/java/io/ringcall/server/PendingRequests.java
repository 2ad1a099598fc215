package io.ringcall.server;

import io.ringcall.internal.flow.Demand;
import io.ringcall.internal.flow.FlowEnd;
import io.ringcall.internal.flow.MemoryAccount;
import io.ringcall.internal.flow.MemoryBudget;
import io.ringcall.internal.flow.MessageReceiver;
import io.ringcall.internal.flow.Pace;
import io.ringcall.internal.wire.Metadata;
import io.ringcall.internal.wire.Status;
import java.nio.ByteBuffer;
import java.util.LinkedHashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Holds a native connection's requests until they can start: large ones until they have memory and
 * all their pieces, and any while the caller is far behind with its results. The link itself is
 * always drained, so that cancels and heartbeats get through. Owned by the loop.
 */
final class PendingRequests {
  private static final int HEAP_BYTES_AROUND_A_REQUEST = 256;

  private final CallRunner runner;
  private final MemoryAccount account;
  private final MessageReceiver messages;
  private final Set<Pending> whole = new LinkedHashSet<>();

  PendingRequests(CallRunner runner, FlowEnd end) {
    this.runner = runner;
    this.account = end.account;
    this.messages = end.messagesIn;
  }

  /** Takes a request that came in one frame. */
  void accept(Request request, int metadataLength, NativeResponder responder) {
    if (whole.isEmpty() && account.allowsMore()) {
      runner.start(request, responder);
      return;
    }
    int heapBytes = request.length + metadataLength + HEAP_BYTES_AROUND_A_REQUEST;
    if (account.hasRoomToHold(heapBytes)) {
      Pending pending = new Pending(request.detach(), responder, metadataLength);
      pending.heldBytes = heapBytes;
      account.addHeld(heapBytes);
      runner.add(pending);
      whole.add(pending);
    } else {
      responder.answer(Status.OVERLOADED, account.describeLimit());
    }
  }

  /** Takes the announcement of a large request, whose length is within {@code max-message}. */
  void announce(Request request, int length, int metadataLength, NativeResponder responder) {
    Pending pending = new Pending(request.detach(), responder, metadataLength);
    runner.add(pending);
    messages.expect(responder.id, length, Pace.ofRequest(length - metadataLength), pending);
  }

  void startWhole() {
    while (!whole.isEmpty() && account.allowsMore()) {
      Pending pending = whole.iterator().next();
      if (pending.hasDeadline() && pending.deadlineNanos - runner.loop.nanoTime() <= 0) {
        runner.abort(pending, Status.EXPIRED, "");
        continue;
      }
      pending.leaveQueue();
      runner.remove(pending);
      runner.start(pending.request, pending.responder);
      runner.afterCall();
    }
  }

  /** A request that has not started. */
  private final class Pending extends ServedCall implements MessageReceiver.Recipient {
    private final Request request;
    private final int id;
    private final int metadataLength;
    private int heldBytes;

    Pending(Request request, NativeResponder responder, int metadataLength) {
      super(responder, request.deadlineNanos);
      this.request = request;
      this.id = responder.id;
      this.metadataLength = metadataLength;
    }

    @Override
    public void onMessage(ByteBuffer message, MemoryBudget.@Nullable Claim claim) {
      int payloadLength = message.capacity() - metadataLength;
      request.claim = claim;
      request.setPayload(message, 0, payloadLength);
      request.metadata = Metadata.decode(message, payloadLength, metadataLength);
      whole.add(this);
      startWhole();
    }

    @Override
    public boolean isLongLived() {
      return request.stream != null;
    }

    @Override
    public void onRefused(int length) {
      runner.abort(
          this,
          Status.OVERLOADED,
          "with these %d bytes, the arguments of open streams would hold over half of the service's message-budget"
              .formatted(length));
    }

    void leaveQueue() {
      whole.remove(this);
      account.addHeld(-heldBytes);
    }

    @Override
    boolean hasStarted() {
      return false;
    }

    @Override
    boolean outlivesCaller() {
      return request.oneWay && whole.contains(this);
    }

    @Override
    void abort(int status) {
      leaveQueue();
      request.releaseClaim();
      messages.discard(id);
    }

    @Override
    void credit(long items, long bytes) {
      request.demand = Demand.add(request.demand, items);
    }
  }
}
