package io.ringcall.internal.buffer;

import io.ringcall.SharedBuffer;
import io.ringcall.internal.Log;
import io.ringcall.internal.buffer.BufferFrames.Offer;
import io.ringcall.internal.buffer.Mappings.Mapping;
import io.ringcall.internal.buffer.StagingPool.Staging;
import io.ringcall.internal.link.RemoteMemory.Descriptor;
import io.ringcall.internal.payload.BufferParameter;
import io.ringcall.internal.wire.Body;
import io.ringcall.internal.wire.BufferTicket;
import io.ringcall.internal.wire.Refusal;
import io.ringcall.internal.wire.Status;
import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * One loan, at the service: it reaches the bytes, and takes back what the handler wrote. Owned by
 * the loop.
 */
final class BorrowedBuffer {
  private static final ByteBuffer NO_BYTES = ByteBuffer.allocateDirect(0);
  private static final long PROCESS_ID = ProcessHandle.current().pid();

  private enum Step {
    WORKING,
    AWAITING_OFFER,
    AWAITING_PIECES,
    OVER
  }

  final BufferParameter parameter;

  /** Completes on the loop with what the handler is given, or fails with a {@link Refusal}. */
  final CompletableFuture<SharedBuffer> arrived = new CompletableFuture<>();

  private final Borrowing call;
  private final Borrower borrower;
  private final BufferTicket ticket;
  private Step step = Step.WORKING;
  private int askedWays;
  private int received;
  private @Nullable Mapping mapping;
  private @Nullable Staging staging;
  private @Nullable Descriptor peerRegion;
  private volatile @Nullable Block block;

  BorrowedBuffer(
      Borrowing call, Borrower borrower, BufferParameter parameter, BufferTicket ticket) {
    this.call = call;
    this.borrower = borrower;
    this.parameter = parameter;
    this.ticket = ticket;
  }

  void fetch() {
    if (borrower.loans.putIfAbsent(ticket.loan(), this) != null) {
      refuse(Status.BAD_ARGUMENTS, "the loan's number is in use");
    } else if (ticket.length() == 0) {
      lendToHandler(NO_BYTES);
    } else if (borrower.isClosed()) {
      onCallerGone();
    } else if (ticket.has(BufferTicket.GRANTED)) {
      fetchGranted();
    } else {
      ask(borrower.ways());
    }
  }

  private void fetchGranted() {
    Mapping known = borrower.mappings == null ? null : borrower.mappings.find(ticket.buffer());
    if (known != null) {
      use(known);
    } else if (borrower.ways() == 0) {
      stage(ticket.buffer());
    } else {
      ask(borrower.ways());
    }
  }

  private void ask(int ways) {
    step = Step.AWAITING_OFFER;
    askedWays = ways;
    ByteBuffer body =
        (ways & BufferFrames.IN_PLACE) == 0
            ? Body.allocate(0)
            : Body.allocate(Long.BYTES).putLong(0, PROCESS_ID);
    borrower.end.outbox.send(body, BufferFrames.ASK, call.id, ways, ticket.loan());
  }

  void onOffer(int way, Offer offer) {
    if (step != Step.AWAITING_OFFER || (way & ~askedWays) != 0) {
      throw BufferFrames.outOfTurn(BufferFrames.OFFER);
    }
    step = Step.WORKING;
    if (offer.size() < ticket.offset() + ticket.length()) {
      refuseRange(offer.size());
    } else if (way == BufferFrames.IN_PLACE) {
      try {
        use(Objects.requireNonNull(borrower.mappings).open(offer));
      } catch (Refusal noRoom) {
        arrived.completeExceptionally(noRoom);
      }
    } else {
      if (way == BufferFrames.BY_RDMA) {
        peerRegion = new Descriptor(offer.first(), (int) offer.second());
      }
      stage(offer.buffer());
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // Both outcomes are handled.
  private void use(Mapping found) {
    mapping = found;
    found.segment.whenComplete(
        (segment, failure) -> {
          if (step == Step.OVER) {
            return;
          }
          if (segment == null) {
            found.release();
            mapping = null;
            ask(BufferFrames.BY_PIECES);
          } else if (segment.bytes().capacity() < ticket.offset() + ticket.length()) {
            refuseRange(segment.bytes().capacity());
          } else if (segment.isTruncated()) {
            refuse(Status.BAD_ARGUMENTS, Block.TRUNCATED);
          } else {
            lendToHandler(segment.bytes().slice(ticket.offset(), ticket.length()));
          }
        });
  }

  private void stage(long buffer) {
    boolean blank = ticket.has(BufferTicket.BLANK);
    try {
      borrower.stagings.take(
          buffer,
          ticket.offset(),
          ticket.length(),
          blank,
          taken -> onStaged(taken, blank),
          failure -> refuse(Status.OVERLOADED, Log.describe(failure)));
    } catch (Refusal noRoom) {
      arrived.completeExceptionally(noRoom);
    }
  }

  private void onStaged(Staging taken, boolean blank) {
    if (step == Step.OVER) {
      borrower.stagings.discard(taken);
      return;
    }
    staging = taken;
    if (blank) {
      lendStaging();
    } else if (peerRegion != null) {
      call.pin();
      Objects.requireNonNull(borrower.remote)
          .read(taken.region(), 0, peerRegion, ticket.offset(), ticket.length(), this::onRead);
    } else {
      step = Step.AWAITING_PIECES;
      borrower.end.outbox.signal(BufferFrames.PULL, call.id, 0, ticket.loan());
    }
  }

  private void onRead(@Nullable Throwable failure) {
    call.unpin();
    if (failure != null) {
      refuse(Status.UNAVAILABLE, "cannot read the buffer: " + Log.describe(failure));
    } else if (step != Step.OVER) {
      lendStaging();
    }
  }

  void onBytes(int position, ByteBuffer buffer, int body, int length) {
    if (step != Step.AWAITING_PIECES
        || position != received
        || length > ticket.length() - received) {
      throw BufferFrames.outOfTurn(BufferFrames.BYTES);
    }
    Objects.requireNonNull(staging).bytes().put(position, buffer, body, length);
    received += length;
    if (received == ticket.length()) {
      step = Step.WORKING;
      lendStaging();
    }
  }

  private ByteBuffer stagedBytes() {
    return Objects.requireNonNull(staging).bytes().slice(0, ticket.length());
  }

  private void lendStaging() {
    Objects.requireNonNull(staging).standFor(ticket.offset(), ticket.length());
    lendToHandler(stagedBytes());
  }

  // The block is freed once it is revoked, and the handler's own calls have given it back.
  private void lendToHandler(ByteBuffer bytes) {
    call.pin();
    Block lent = new Block(() -> bytes, parameter.written(), null, freed -> call.unpin());
    block = lent;
    arrived.complete(BlockSlice.borrowed(lent));
  }

  private void refuseRange(int size) {
    refuse(
        Status.BAD_ARGUMENTS,
        "a buffer of %d bytes has no %d at offset %d"
            .formatted(size, ticket.length(), ticket.offset()));
  }

  private void refuse(int status, String problem) {
    arrived.completeExceptionally(new Refusal(status, parameter.place() + ": " + problem));
  }

  void onCallerGone() {
    if (!arrived.isDone()) {
      step = Step.OVER;
      refuse(Status.UNAVAILABLE, "the caller left before its bytes had come");
    }
  }

  /** Whether the handler has had a view that writes to the caller's own memory. Any thread. */
  boolean isWrittenInPlace() {
    Block lent = block;
    return lent != null && lent.writable && mapping != null && lent.wasViewed();
  }

  /** Completes on the loop when a reply would arrive after the bytes that the handler wrote. */
  CompletableFuture<Boolean> writeBack() {
    CompletableFuture<Boolean> sent = new CompletableFuture<>();
    if (!parameter.written() || staging == null || step == Step.OVER || borrower.isClosed()) {
      sent.complete(false);
    } else if (peerRegion != null) {
      call.pin();
      Objects.requireNonNull(borrower.remote)
          .write(
              staging.region(),
              0,
              peerRegion,
              ticket.offset(),
              ticket.length(),
              failure -> onWritten(failure, sent));
    } else {
      borrower.pieces.send(call.id, ticket.loan(), stagedBytes(), () -> sent.complete(true));
    }
    return sent;
  }

  private void onWritten(@Nullable Throwable failure, CompletableFuture<Boolean> sent) {
    call.unpin();
    if (failure == null) {
      sent.complete(true);
    } else {
      sent.completeExceptionally(
          new Refusal(Status.ABORTED, "cannot write the buffer: " + Log.describe(failure)));
    }
  }

  /** Nothing more is fetched or written back. */
  void onCallEnded() {
    step = Step.OVER;
    if (borrower.loans.remove(ticket.loan(), this)) {
      borrower.pieces.stop(ticket.loan());
    }
  }

  /** The handler gets no more views. */
  void revoke() {
    Block lent = block;
    if (lent != null) {
      lent.close();
    }
  }

  void signal(int type, int code) {
    if (!borrower.isClosed()) {
      borrower.end.outbox.signal(type, call.id, code, ticket.loan());
    }
  }

  /** Frees the memory. A copy that the handler may still touch is never used again. */
  void release(boolean handlerMayGoOn) {
    if (mapping != null) {
      mapping.release();
    }
    if (staging != null && handlerMayGoOn) {
      borrower.stagings.discard(staging);
    } else if (staging != null) {
      borrower.stagings.keep(staging);
    }
  }
}
