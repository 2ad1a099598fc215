package io.ringcall.server;

import io.ringcall.internal.flow.ClaimPool;
import io.ringcall.internal.flow.Demand;
import io.ringcall.internal.flow.FlowEnd;
import io.ringcall.internal.flow.LargeMessage;
import io.ringcall.internal.flow.MemoryAccount;
import io.ringcall.internal.flow.MessageReceiver;
import io.ringcall.internal.flow.Pace;
import io.ringcall.internal.payload.SpareBuffers;
import io.ringcall.internal.payload.TrailingArray;
import io.ringcall.internal.wire.Metadata;
import io.ringcall.internal.wire.Status;
import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Holds a native connection's requests until they can start: large ones until they have memory and
 * all their pieces, and any while there is no memory for its result. They start in order, except
 * that those with bulk results or large arguments hold up only those of their function. {@link
 * LoopQueue} paces them, and it and {@link HeavyBacklog} shed them. The link itself is always
 * drained, so that cancels and heartbeats get through. Owned by the loop.
 */
final class PendingRequests {
  private static final int HEAP_BYTES_AROUND_A_REQUEST = 256;

  private final CallRunner runner;
  private final FlowEnd end;
  private final MemoryAccount account;
  private final MessageReceiver messages;
  private final Set<Pending> light = new LinkedHashSet<>();
  private final Set<Pending> heavy = new LinkedHashSet<>();
  private final Runnable wake;
  private final LoopQueue paced;
  private final HeavyBacklog heavyBacklog;
  private boolean awaitsDecoded;
  private boolean heavyGoesNext;

  PendingRequests(CallRunner runner, FlowEnd end) {
    this.runner = runner;
    this.end = end;
    this.wake = () -> end.loop.post(this::startWhole);
    this.account = end.account;
    this.messages = end.messagesIn;
    this.paced = new LoopQueue(runner, light, this::startNext);
    this.heavyBacklog = new HeavyBacklog(runner, messages.uploadWindow);
  }

  /** Takes a request that came in one frame. */
  void accept(Request request, int metadataLength, NativeResponder responder, long nowNanos) {
    int expected = responder.expectedResultBytes();
    if (paced.isOpen(nowNanos) && !MemoryAccount.isBulk(expected) && end.mayProduce(expected)) {
      runner.start(request, responder);
      return;
    }
    int heapBytes = request.length + metadataLength + HEAP_BYTES_AROUND_A_REQUEST;
    if (account.hasRoomToHold(heapBytes)) {
      Pending pending = new Pending(request.detach(), responder, metadataLength);
      pending.heldBytes = heapBytes;
      account.addHeld(heapBytes);
      runner.add(pending, Responder.State.WAITING);
      pending.joinQueue();
    } else {
      responder.answer(Status.OVERLOADED, account.describeLimit());
    }
  }

  /** Takes the announcement of a large request, whose length is within {@code max-message}. */
  void announce(
      Request request, int length, int metadataLength, Pace pace, NativeResponder responder) {
    Pending pending = new Pending(request.detach(), responder, metadataLength);
    runner.add(pending, Responder.State.WAITING);
    if (!MemoryAccount.isBulk(length - metadataLength) || heavyBacklog.admit(pending)) {
      messages.expect(responder.id, length, pace, pending);
    }
  }

  /** Starts all that can start now. */
  void startWhole() {
    if (light.isEmpty() && heavy.isEmpty()) {
      account.budget.decoded.stopWaiting(wake);
    } else {
      paced.startSome();
    }
  }

  /** Starts a call now if it is next, and waits only for its turn. */
  void hurry(@Nullable ServedCall call) {
    if (!light.isEmpty() && light.iterator().next() == call) {
      tryStart(light.iterator().next(), light);
    }
  }

  private boolean startNext() {
    awaitsDecoded = false;
    // Under load the light queue is never empty, so the two take turns.
    boolean moved = (heavyGoesNext || light.isEmpty()) && startHeavy();
    heavyGoesNext = false;
    if (!moved && !light.isEmpty()) {
      moved = tryStart(light.iterator().next(), light);
      heavyGoesNext = moved;
    }
    if (!moved && !awaitsDecoded) {
      account.budget.decoded.stopWaiting(wake);
    }
    return moved;
  }

  // Each function has its own memory for results, so one that has run out holds up no other.
  private boolean startHeavy() {
    if (heavy.isEmpty()) {
      return false;
    }
    heavyBacklog.shedOld();
    Set<Integer> functionsTried = new HashSet<>();
    for (Pending pending : heavy) {
      if (functionsTried.add(pending.request.functionId) && tryStart(pending, heavy)) {
        return true;
      }
    }
    return false;
  }

  /** Returns whether the request has left this queue. */
  private boolean tryStart(Pending first, Set<Pending> queue) {
    if (first.hasDeadline() && first.deadlineNanos - runner.loop.nanoTime() <= 0) {
      runner.abort(first, Status.EXPIRED, "");
    } else if (queue == light && first.isHeavy()) {
      // An earlier call has since shown how large the function's results are.
      light.remove(first);
      first.joinHeavy();
    } else if (first.hasMemoryToStart()) {
      heavyBacklog.onStarting(first);
      first.leaveQueue();
      if (queue == light) {
        paced.onServed();
      }
      runner.remove(first);
      runner.start(first.request, first.responder);
      // An interceptor may have the arguments decoded later, or again.
      if (runner.resources.interceptors.isEmpty()) {
        SpareBuffers.give(first.request.buffer);
      }
      runner.afterCall();
    } else {
      return false;
    }
    return true;
  }

  /** A request that has not started. */
  private final class Pending extends ServedCall implements MessageReceiver.Recipient {
    private final Request request;
    private final NativeResponder slot;
    private final int metadataLength;
    private int heldBytes;

    Pending(Request request, NativeResponder responder, int metadataLength) {
      super(responder, request.deadlineNanos);
      this.request = request;
      this.slot = responder;
      this.metadataLength = metadataLength;
    }

    @Override
    public @Nullable TrailingArray findArray(ByteBuffer start, int length) {
      return runner.findArray(request, start, length - metadataLength);
    }

    @Override
    public void onMessage(LargeMessage message, ClaimPool.@Nullable Claim claim) {
      ByteBuffer bytes = message.bytes;
      request.claim = claim;
      request.setPayload(bytes, 0, message.length - metadataLength);
      request.array = message.array;
      request.metadata = Metadata.decode(bytes, bytes.capacity() - metadataLength, metadataLength);
      joinQueue();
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

    void joinQueue() {
      if (isHeavy()) {
        joinHeavy();
      } else {
        light.add(this);
        paced.onQueued(this);
      }
      startWhole();
    }

    void joinHeavy() {
      heavy.add(this);
      heavyBacklog.add(this);
    }

    boolean isHeavy() {
      return MemoryAccount.isBulk(slot.expectedResultBytes())
          || MemoryAccount.isBulk(request.length);
    }

    /** If this gives false, {@link #startWhole} runs when that may have changed. */
    boolean hasMemoryToStart() {
      // These come first, as mayProduce uses up the connection's turn in the budget's line.
      if (slot.resultClaim != null && !slot.resultClaim.isGranted()) {
        return false;
      }
      if (request.claim != null && isHeavy() && !account.budget.decoded.admits(wake)) {
        awaitsDecoded = true;
        return false;
      }
      int expected = slot.expectedResultBytes();
      if (!end.mayProduce(expected)) {
        // A caller that reads slowly must not keep the function from others.
        slot.releaseResultMemory();
        return false;
      }
      if (slot.resultClaim == null && MemoryAccount.isBulk(expected) && request.stream == null) {
        slot.resultClaim =
            runner.resources.largeResults.claimToRun(request.functionId, expected, wake);
      }
      return slot.resultClaim == null || slot.resultClaim.isGranted();
    }

    void leaveQueue() {
      light.remove(this);
      heavy.remove(this);
      account.addHeld(-heldBytes);
    }

    @Override
    boolean outlivesCaller() {
      return request.oneWay && (light.contains(this) || heavy.contains(this));
    }

    @Override
    void abort(int status) {
      leaveQueue();
      heavyBacklog.remove(this);
      request.releaseClaim();
      messages.discard(slot.id);
      // Those behind it may have waited for it alone.
      if (!light.isEmpty() || !heavy.isEmpty()) {
        wake.run();
      }
    }

    @Override
    void credit(long items, long bytes) {
      request.demand = Demand.add(request.demand, items);
    }
  }
}
