package io.ringcall.server;

import io.ringcall.internal.dialect.Assembly;
import io.ringcall.internal.dialect.Outbox;
import io.ringcall.internal.wire.Metadata;
import io.ringcall.internal.wire.NativeFrame;
import io.ringcall.internal.wire.Status;
import java.nio.ByteBuffer;
import java.util.LinkedHashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Operators;

/**
 * Holds a native connection's requests until they can start: large ones until they have memory and
 * all their pieces, and any while the caller is far behind with its results. The link itself is
 * always drained, so that cancels and heartbeats get through. Owned by the loop.
 */
final class Intake {
  /** Past this, a connection's next large message does not ask for memory yet. */
  private static final int MAX_ARRIVING_BYTES = 1 << 20;

  private static final int HEAP_BYTES_AROUND_A_REQUEST = 256;

  private final CallRunner runner;
  private final Resources resources;
  private final Outbox outbox;
  private final Set<Held> beforeClaim = new LinkedHashSet<>();
  private final Set<Held> whole = new LinkedHashSet<>();

  private long heldBytes;
  private long arrivingBytes;
  private int grantedAndUnfinished;
  private boolean pieceSinceLastBeat;

  Intake(CallRunner runner, Outbox outbox) {
    this.runner = runner;
    this.resources = runner.resources;
    this.outbox = outbox;
  }

  /** Takes a request that came in one frame. */
  void accept(Request request, int metadataLength, NativeSlot slot) {
    if (whole.isEmpty() && resources.allowsMoreResults(outbox.unsentBytes())) {
      runner.start(request, slot);
      return;
    }
    int heapBytes = request.length + metadataLength + HEAP_BYTES_AROUND_A_REQUEST;
    if (resources.hasBacklogRoom(heapBytes, outbox.unsentBytes() + heldBytes)) {
      Held held = new Held(request.detach(), slot);
      held.backlogBytes = heapBytes;
      addHeld(heapBytes);
      runner.add(held);
      whole.add(held);
    } else {
      slot.fail(Status.OVERLOADED, resources.describeBacklog());
    }
  }

  /** Takes the announcement of a large request, whose length is within {@code max-message}. */
  void announce(Request request, int length, int metadataLength, NativeSlot slot) {
    Held held = new Held(request.detach(), slot);
    held.assembly = new Assembly(length);
    held.metadataLength = metadataLength;
    runner.add(held);
    if (length - metadataLength <= NativeFrame.EAGER_LIMIT && arrivingBytes < MAX_ARRIVING_BYTES) {
      held.claim(length, true);
    } else {
      beforeClaim.add(held);
      claimForOldest();
    }
  }

  /** A piece that is not the next one is dropped: it left before its message had memory. */
  void onPiece(@Nullable ServedCall call, int position, ByteBuffer buffer, int piece, int length) {
    pieceSinceLastBeat = true;
    if (!(call instanceof Held held) || !held.granted) {
      return;
    }
    Assembly assembly = held.assembly;
    if (assembly == null || assembly.received() != position) {
      return;
    }
    ByteBuffer message = assembly.add(buffer, piece, length);
    if (message != null) {
      int payloadLength = assembly.length() - held.metadataLength;
      held.request.setPayload(message, 0, payloadLength);
      held.request.metadata = Metadata.decode(message, payloadLength, held.metadataLength);
      held.stopArriving();
      whole.add(held);
      startWhole();
    }
  }

  /** Returns whether the caller holds memory for a message that it is not sending. */
  boolean onBeat() {
    boolean stuck = grantedAndUnfinished > 0 && !pieceSinceLastBeat;
    pieceSinceLastBeat = false;
    return stuck;
  }

  void startWhole() {
    while (!whole.isEmpty() && resources.allowsMoreResults(outbox.unsentBytes())) {
      Held held = whole.iterator().next();
      if (!held.isStream() && held.deadlineNanos - runner.loop.nanoTime() <= 0) {
        runner.abort(held, Status.EXPIRED, "");
        continue;
      }
      held.leaveQueues();
      runner.remove(held);
      runner.start(held.request, held.slot);
      runner.afterCall();
    }
  }

  private void addHeld(int bytes) {
    heldBytes += bytes;
    resources.backlogBytes.addAndGet(bytes);
  }

  private void claimForOldest() {
    while (!beforeClaim.isEmpty() && arrivingBytes < MAX_ARRIVING_BYTES) {
      Held held = beforeClaim.iterator().next();
      beforeClaim.remove(held);
      if (held.assembly != null) {
        held.claim(held.assembly.length(), false);
      }
    }
  }

  /** A request that has not started. */
  private final class Held extends ServedCall {
    final Request request;
    final NativeSlot slot;

    /** Set while pieces are owed. */
    @Nullable Assembly assembly;

    int metadataLength;
    int backlogBytes;
    boolean granted;

    Held(Request request, NativeSlot slot) {
      super(slot, request.deadlineNanos);
      this.request = request;
      this.slot = slot;
    }

    void claim(int length, boolean alreadyOnItsWay) {
      Budget.Claim claim =
          resources.largeArguments.claim(
              length, isStream(), () -> runner.loop.post(() -> onGranted(true)));
      if (claim == null) {
        String text =
            "with these "
                + length
                + " bytes, the arguments of open streams would hold over half of the service's message-budget";
        runner.abort(this, Status.OVERLOADED, text);
        return;
      }
      arrivingBytes += length;
      request.claim = claim;
      if (claim.wasGrantedAtOnce()) {
        onGranted(!alreadyOnItsWay);
      }
    }

    private void onGranted(boolean tellCaller) {
      if (assembly != null) {
        granted = true;
        grantedAndUnfinished++;
        if (tellCaller) {
          slot.proceed();
        }
      }
    }

    void stopArriving() {
      Assembly arriving = assembly;
      assembly = null;
      if (arriving != null && request.claim != null) {
        arrivingBytes -= arriving.length();
        grantedAndUnfinished -= granted ? 1 : 0;
        claimForOldest();
      }
    }

    void leaveQueues() {
      beforeClaim.remove(this);
      whole.remove(this);
      addHeld(-backlogBytes);
    }

    @Override
    boolean hasStarted() {
      return false;
    }

    @Override
    boolean isStream() {
      return request.stream;
    }

    @Override
    boolean outlivesCaller() {
      return request.oneWay && assembly == null;
    }

    @Override
    void abort() {
      leaveQueues();
      request.releaseClaim();
      stopArriving();
    }

    @Override
    void credit(long items, long bytes) {
      request.demand = Operators.addCap(request.demand, items);
    }
  }
}
