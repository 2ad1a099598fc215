package io.ringcall.internal.buffer;

import io.ringcall.internal.flow.FlowEnd;
import io.ringcall.internal.loop.Chore;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Queue;

/**
 * Sends the bytes of loans as frames, straight from their memory. Loans take turns with each other,
 * and with the connection's other frames. Owned by the loop.
 */
final class PieceSender {
  private static final int BYTES_PER_STEP = 128 * 1024;

  private static final class OutgoingBytes {
    final int callId;
    final long loan;
    final ByteBuffer bytes;
    final Runnable onSent;
    int sent;

    OutgoingBytes(int callId, long loan, ByteBuffer bytes, Runnable onSent) {
      this.callId = callId;
      this.loan = loan;
      this.bytes = bytes;
      this.onSent = onSent;
    }
  }

  private final FlowEnd end;
  private final Queue<OutgoingBytes> transfers = new ArrayDeque<>();
  private final Chore chore;
  private final Runnable resume;

  PieceSender(FlowEnd end) {
    this.end = end;
    this.chore = end.loop.newChore(this::step);
    this.resume = chore::schedule;
  }

  void send(int callId, long loan, ByteBuffer bytes, Runnable onSent) {
    transfers.add(new OutgoingBytes(callId, loan, bytes, onSent));
    chore.schedule();
  }

  /** The loan's memory is not touched after this. */
  void stop(long loan) {
    transfers.removeIf(transfer -> transfer.loan == loan);
  }

  private boolean step() {
    OutgoingBytes transfer = transfers.peek();
    if (transfer == null || end.outbox.isClosed()) {
      return false;
    }
    int size = transfer.bytes.capacity();
    for (int allowance = BYTES_PER_STEP; allowance > 0 && transfer.sent < size; ) {
      int length = Math.min(end.outbox.slotCapacity(), size - transfer.sent);
      if (!end.outbox.trySendPiece(
          BufferFrames.BYTES,
          transfer.callId,
          transfer.loan,
          transfer.bytes,
          transfer.sent,
          length)) {
        transfers.add(transfers.remove());
        end.waitForRoom(resume);
        return false;
      }
      transfer.sent += length;
      allowance -= length;
    }
    transfers.remove();
    if (transfer.sent < size) {
      transfers.add(transfer);
    } else {
      transfer.onSent.run();
    }
    return !transfers.isEmpty();
  }
}
