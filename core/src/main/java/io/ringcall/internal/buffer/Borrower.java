package io.ringcall.internal.buffer;

import static io.ringcall.internal.wire.NativeFrame.HEADER_LENGTH;

import io.ringcall.internal.buffer.BufferFrames.Offer;
import io.ringcall.internal.flow.FlowEnd;
import io.ringcall.internal.link.RemoteMemory;
import io.ringcall.internal.link.SharedMemory;
import io.ringcall.internal.wire.NativeFrame;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Borrows buffers from the caller at the far end of one connection. Owned by the loop. */
public final class Borrower {
  final FlowEnd end;
  final @Nullable RemoteMemory remote;
  final @Nullable Mappings mappings;
  final StagingPool stagings;
  final PieceSender pieces;

  /** The loans of unanswered calls, by number. */
  final Map<Long, BorrowedBuffer> loans = new HashMap<>();

  /** The calls that have ended, and wait for their handlers to finish writing. */
  final Set<Borrowing> lingering = new HashSet<>();

  public Borrower(
      FlowEnd end,
      @Nullable RemoteMemory remote,
      @Nullable SharedMemory shared,
      BufferBudget budget) {
    this.end = end;
    this.remote = remote;
    this.mappings = shared == null ? null : new Mappings(end.loop, shared, budget);
    this.stagings = new StagingPool(end.loop, remote, budget);
    this.pieces = new PieceSender(end);
  }

  boolean isClosed() {
    return end.outbox.isClosed();
  }

  /** The ways to a buffer's bytes, other than pieces, that this connection has. */
  int ways() {
    return (mappings == null ? 0 : BufferFrames.IN_PLACE)
        | (remote == null ? 0 : BufferFrames.BY_RDMA);
  }

  public void receive(int type, ByteBuffer buffer, int frame, int bodyLength) {
    long number = NativeFrame.extra(buffer, frame);
    if (type == BufferFrames.FORGET) {
      stagings.forget(number);
      if (mappings != null) {
        mappings.forget(number);
      }
      return;
    }
    if (type != BufferFrames.OFFER && type != BufferFrames.BYTES) {
      throw BufferFrames.outOfTurn(type);
    }
    // A frame for a loan that is gone crossed the reply on the way.
    BorrowedBuffer loan = loans.get(number);
    int code = NativeFrame.code(buffer, frame);
    if (loan != null && type == BufferFrames.BYTES) {
      loan.onBytes(code, buffer, frame + HEADER_LENGTH, bodyLength);
    } else if (loan != null) {
      loan.onOffer(code, Offer.read(buffer, frame + HEADER_LENGTH, bodyLength));
    }
  }

  /** The connection has ended. A one-way call that has its bytes keeps them until it ends. */
  public void close() {
    stagings.close();
    if (mappings != null) {
      mappings.close();
    }
    List.copyOf(loans.values()).forEach(BorrowedBuffer::onCallerGone);
    List.copyOf(lingering).forEach(Borrowing::stopWaiting);
  }
}
