package io.ringcall.roce.internal;

import io.ringcall.internal.link.RemoteMemory;
import io.ringcall.jni.internal.QueuePair;
import io.ringcall.jni.internal.Registration;
import io.ringcall.jni.internal.ShimLayout;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A link's one-sided READs and WRITEs. They share its send queue, which works in order, so they go
 * in pieces and only a few at a time: that is all that a frame can find ahead of it. Transfers take
 * turns, a piece each. Owned by the loop.
 */
final class Transfers implements RemoteMemory {
  static final int PIECE_BYTES = 256 * 1024;

  // One piece moves while the next waits behind it.
  private static final int MAX_BYTES_IN_FLIGHT = 2 * PIECE_BYTES;

  // A READ beyond the pair's limit would hold up the queue, and closing may need one.
  private static final int MAX_PIECES_IN_FLIGHT = QueuePair.READS - 1;

  private final NativeLink link;
  private final Queue<Transfer> waiting = new ArrayDeque<>();
  private final Queue<Piece> inFlight = new ArrayDeque<>();

  /** Filled by the loop, and emptied off it. */
  private final Queue<Registration> retired = new ConcurrentLinkedQueue<>();

  private int bytesInFlight;
  private @Nullable Throwable linkEnd;

  private record Piece(Transfer transfer, long sendNumber, int length, boolean isLast) {}

  Transfers(NativeLink link) {
    this.link = link;
  }

  @Override
  public void register(
      ByteBuffer memory,
      Access access,
      Consumer<Region> onRegistered,
      Consumer<Throwable> onFailure) {
    int flags =
        switch (access) {
          case STAGING -> link.pair.readTargetAccess();
          case PEER_READS -> ShimLayout.REMOTE_READ;
          case PEER_WRITES -> ShimLayout.LOCAL_WRITE | ShimLayout.REMOTE_WRITE;
          case PEER_READS_AND_WRITES ->
              ShimLayout.LOCAL_WRITE | ShimLayout.REMOTE_WRITE | ShimLayout.REMOTE_READ;
        };
    link.offLoop(
        () -> {
          deregisterRetired();
          return link.pair.register(memory, flags);
        },
        registration -> onRegistered.accept(new PinnedRegion(registration, access)),
        cause -> onFailure.accept(Objects.requireNonNullElse(linkEnd, cause)));
  }

  @Override
  public void read(
      Region into,
      int offset,
      Descriptor from,
      long peerOffset,
      int length,
      Consumer<@Nullable Throwable> onEnded) {
    PinnedRegion local = own(into, offset, length);
    if (local.access != Access.STAGING) {
      throw new IllegalArgumentException("a read needs a STAGING region, not " + local.access);
    }
    start(new Transfer(ShimLayout.READ, local, offset, from, peerOffset, length, onEnded));
  }

  @Override
  public void write(
      Region from,
      int offset,
      Descriptor into,
      long peerOffset,
      int length,
      Consumer<@Nullable Throwable> onEnded) {
    start(
        new Transfer(
            ShimLayout.WRITE,
            own(from, offset, length),
            offset,
            into,
            peerOffset,
            length,
            onEnded));
  }

  boolean isBusy() {
    return !waiting.isEmpty() || !inFlight.isEmpty();
  }

  void addPieces() {
    while (!waiting.isEmpty()
        && bytesInFlight < MAX_BYTES_IN_FLIGHT
        && inFlight.size() < MAX_PIECES_IN_FLIGHT
        && link.hasSpareSendEntry()) {
      Piece piece = waiting.remove().addPiece();
      inFlight.add(piece);
      bytesInFlight += piece.length;
      if (!piece.isLast) {
        waiting.add(piece.transfer);
      }
    }
  }

  void onSendsRetired() {
    while (!inFlight.isEmpty() && inFlight.element().sendNumber <= link.sendsRetired()) {
      Piece piece = inFlight.remove();
      bytesInFlight -= piece.length;
      if (piece.isLast) {
        piece.transfer.end(null);
      }
    }
  }

  /** The queue pair is gone, so the device has let go of everything. */
  void onLinkFreed() {
    Throwable cause =
        Objects.requireNonNullElseGet(
            link.failure(), () -> new IOException("the connection was closed"));
    linkEnd = cause;
    inFlight.stream().filter(Piece::isLast).map(Piece::transfer).forEach(waiting::add);
    inFlight.clear();
    while (!waiting.isEmpty()) {
      waiting.remove().end(cause);
    }
  }

  private PinnedRegion own(Region region, int offset, int length) {
    if (!(region instanceof PinnedRegion pinned) || !pinned.isOpenOn(this)) {
      throw new IllegalArgumentException("the region is closed, or another link's");
    }
    Objects.checkFromIndexSize(offset, length, pinned.registration.length());
    return pinned;
  }

  // Synchronized so that a registration finds the locked memory given back.
  private synchronized void deregisterRetired() {
    for (Registration next; (next = retired.poll()) != null; ) {
      next.close();
    }
  }

  private void start(Transfer transfer) {
    transfer.local.transfers++;
    if (linkEnd != null) {
      link.loop.post(() -> transfer.end(linkEnd));
    } else {
      waiting.add(transfer);
      link.flushLater();
    }
  }

  private final class PinnedRegion implements Region {
    final Registration registration;
    final Access access;

    private final Descriptor descriptor;
    private int transfers;
    private boolean closed;

    PinnedRegion(Registration registration, Access access) {
      this.registration = registration;
      this.access = access;
      this.descriptor = new Descriptor(registration.address(), registration.remoteKey());
    }

    @Override
    public Descriptor descriptor() {
      return descriptor;
    }

    @Override
    public void close() {
      closed = true;
      deregisterIfDue();
    }

    @Override
    public void closeSoon() {
      if (closed || transfers > 0 || !link.isOpen()) {
        close();
        return;
      }
      closed = true;
      retired.add(registration);
      link.offLoop(Executors.callable(Transfers.this::deregisterRetired), done -> {}, link::fail);
    }

    boolean isOpenOn(Transfers owner) {
      return !closed && owner.equals(Transfers.this);
    }

    void deregisterIfDue() {
      if (closed && transfers == 0) {
        registration.close();
      }
    }
  }

  private final class Transfer {
    final PinnedRegion local;

    private final int opcode;
    private final int peerKey;
    private final int end;
    private final Consumer<@Nullable Throwable> onEnded;
    private int offset;
    private long peerAddress;

    Transfer(
        int opcode,
        PinnedRegion local,
        int offset,
        Descriptor peer,
        long peerOffset,
        int length,
        Consumer<@Nullable Throwable> onEnded) {
      this.opcode = opcode;
      this.local = local;
      this.offset = offset;
      this.end = offset + length;
      this.peerAddress = peer.address() + peerOffset;
      this.peerKey = peer.key();
      this.onEnded = onEnded;
    }

    Piece addPiece() {
      int length = Math.min(end - offset, PIECE_BYTES);
      if (length == 0) {
        // Not every device takes an empty READ.
        link.addSend(ShimLayout.WRITE | ShimLayout.SIGNALLED, 0, 0, 0, 0);
      } else {
        link.pair.addTransfer(
            link.nextSignalledId(),
            opcode | ShimLayout.SIGNALLED,
            local.registration,
            offset,
            length,
            peerAddress,
            peerKey);
      }
      offset += length;
      peerAddress += length;
      return new Piece(this, link.sendsAdded(), length, offset == end);
    }

    void end(@Nullable Throwable failure) {
      local.transfers--;
      local.deregisterIfDue();
      onEnded.accept(failure);
    }
  }
}
