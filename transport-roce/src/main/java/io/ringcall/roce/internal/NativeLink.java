package io.ringcall.roce.internal;

import io.ringcall.Dialect;
import io.ringcall.internal.link.Link;
import io.ringcall.internal.link.LinkHandler;
import io.ringcall.internal.link.Peer;
import io.ringcall.internal.link.RemoteMemory;
import io.ringcall.internal.loop.EventLoop;
import io.ringcall.internal.wire.NativeFrame;
import io.ringcall.jni.internal.Fabric;
import io.ringcall.jni.internal.QueuePair.PairShape;
import io.ringcall.jni.internal.ShimLayout;
import io.ringcall.jni.internal.VerbsException;
import java.io.EOFException;
import java.io.IOException;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * An end of {@code roce://} or {@code rdma://}: a reliable queue pair and a byte ring each way. The
 * frames of one turn travel as one write, whose immediate also returns credit:
 *
 * <pre>
 * bits 31-16 the message's offset / 64    15-0 how many of the peer's messages have been read
 * </pre>
 *
 * A write with no bytes only returns credit. The first message each way is a probe.
 */
class NativeLink extends QueueLink {
  /** A whole packet at the largest MTU, so that a path that drops those is found out now. */
  private static final int PROBE_BYTES = 4096;

  private static final int MIN_RING_BYTES = 64 * 1024;
  private static final int COUNT_BITS = 16;

  // The peer's messages, and the empty ones that it can send before this end posts again.
  static final int DEPTH = SendWindow.MAX_MESSAGES + 8;

  private final int port;
  private final Transfers transfers = new Transfers(this);
  private final @Nullable TailProbe tailProbe;

  private int maxFrameLength;
  private int ringBytes;
  private SendWindow window;
  private long signalledPosition;
  private int messagesRead;
  private int unreportedMessages;
  private int unreportedBytes;
  private boolean creditDue;
  private boolean probeSent;
  private boolean probeRead;
  private @Nullable Runnable onProven;
  private @Nullable Link socket;

  NativeLink(EventLoop loop, LocalEnd end, int maxFrameLength, PairShape shape, Peer peer)
      throws VerbsException {
    super(loop, end, shape, peer);
    this.port = end.port().number();
    this.maxFrameLength = maxFrameLength;
    this.ringBytes = ringBytesFor(maxFrameLength);
    this.window = new SendWindow(ringBytes);
    this.tailProbe = end.fabric() == Fabric.ROCE ? new TailProbe(this) : null;
  }

  /** Makes the link that suits the end's fabric. */
  static NativeLink on(EventLoop loop, LocalEnd end, int maxFrameLength, Peer peer)
      throws VerbsException {
    int ringBytes = ringBytesFor(maxFrameLength);
    NativeLink link =
        end.fabric() == Fabric.IWARP
            ? new IwarpLink(loop, end, maxFrameLength, peer)
            : new NativeLink(
                loop,
                end,
                maxFrameLength,
                new PairShape(true, true, ringBytes, ringBytes, DEPTH, DEPTH, maxInline()),
                peer);
    for (int tag = 0; tag < DEPTH; tag++) {
      link.expectMessage(tag);
    }
    return link;
  }

  /**
   * Credit and signals each come at least every quarter of a ring, and wrapping skips less than a
   * frame. With four frames to a ring, a sender that has been caught up with always has room.
   */
  static int ringBytesFor(int maxFrameLength) {
    return Math.max(MIN_RING_BYTES, Integer.highestOneBit(4 * maxFrameLength - 1) << 1);
  }

  /** The entries of the send queue that a message takes. */
  int sendsPerMessage() {
    return 1;
  }

  void expectMessage(int tag) {
    addReceive(tag, 0, 0);
  }

  void addMessage(int flags, int offset, int length, int immediate) {
    addSend(ShimLayout.WRITE_WITH_IMMEDIATE | flags, offset, length, offset, immediate);
  }

  /** Whether one more send leaves the open message its entries. */
  final boolean hasSpareSendEntry() {
    return hasSendEntries(1 + (window.hasOpenMessage() ? sendsPerMessage() : 0));
  }

  /** Takes the peer's limit, before anything is sent. */
  void limitFramesTo(int peerMaxFrameLength) {
    maxFrameLength = Math.min(maxFrameLength, peerMaxFrameLength);
    ringBytes = ringBytesFor(maxFrameLength);
    window = new SendWindow(ringBytes);
  }

  /**
   * The caller sends a probe, the service answers with its own, and the caller returns credit for
   * that. Each end runs {@code onProven} when it has heard the last of these that is meant for it.
   */
  void prove(boolean asCaller, Runnable onProven) {
    this.onProven = onProven;
    if (asCaller) {
      sendProbe();
    }
  }

  /** Keeps the set-up socket, whose end tells that the peer has gone, until this link is freed. */
  LinkHandler tieTo(Link setUpSocket) {
    socket = setUpSocket;
    return new DeathNotice();
  }

  @Override
  public Dialect dialect() {
    return Dialect.NATIVE;
  }

  @Override
  public int maxFrameLength() {
    return maxFrameLength;
  }

  @Override
  public @Nullable RemoteMemory remoteMemory() {
    return pair.canRead() ? transfers : null;
  }

  @Override
  public int claim(int maxLength) {
    Objects.checkIndex(maxLength, maxFrameLength + 1);
    return isOpen() ? findRoom(maxLength) : NO_ROOM;
  }

  @Override
  public void commit(int length) {
    if (isOpen()) {
      window.commit(length);
    }
  }

  @Override
  boolean hasRoom() {
    return hasEntriesFor(window.hasOpenMessage() ? 2 : 1) && window.fitsNewMessage(maxFrameLength);
  }

  @Override
  void addPendingSends() {
    if (window.hasOpenMessage()) {
      sealMessage();
    } else if (creditDue && hasEntriesFor(1)) {
      addWrite(0, 0, 0);
    }
    transfers.addPieces();
    if (needsCompletions()) {
      awaitSends(true);
    }
    if (tailProbe != null && pair.unpostedSends() > 0) {
      tailProbe.watch();
    }
  }

  @Override
  boolean needsCompletions() {
    return creditDue || transfers.isBusy();
  }

  @Override
  void onSendsRetired() {
    window.free(sendsRetired());
    transfers.onSendsRetired();
    if (needsCompletions()) {
      flushLater();
    }
  }

  @Override
  void onReceive(int tag, boolean isWrite, int immediate, int length) {
    int offset = (immediate >>> COUNT_BITS) * CACHE_LINE;
    if (!isWrite || length < 0 || length > ringBytes - offset || !window.acknowledge(immediate)) {
      fail(
          new ProtocolException(
              "the peer sent %d bytes with the immediate 0x%08x, which does not fit a ring of %d bytes and what it was sent"
                  .formatted(length, immediate, ringBytes)));
      return;
    }
    expectMessage(tag);
    window.free(sendsRetired());
    if (!probeRead) {
      onProbe(length);
      return;
    }
    announceProven();
    if (length > 0) {
      deliver(offset, offset + length);
      countRead(length);
    }
    offerRoom();
  }

  @Override
  void onPortDown(int downPort, String description) {
    if (downPort == port) {
      fail(new IOException(description));
    }
  }

  @Override
  void onFreed() {
    if (tailProbe != null) {
      tailProbe.cancel();
    }
    transfers.onLinkFreed();
    if (socket != null) {
      socket.close();
    }
  }

  private boolean hasEntriesFor(int messages) {
    return hasSendEntries(messages * sendsPerMessage());
  }

  private int findRoom(int length) {
    if (window.hasOpenMessage()) {
      int offset = window.claimInOpenMessage(length);
      if (offset != NO_ROOM) {
        return offset;
      }
      sealMessage();
    }
    int offset = hasEntriesFor(1) ? window.claimInNewMessage(length) : NO_ROOM;
    return offset == NO_ROOM ? noRoom() : offset;
  }

  private void sealMessage() {
    boolean signalled = window.position() - signalledPosition >= ringBytes / 4;
    if (signalled) {
      signalledPosition = window.position();
    }
    addWrite(signalled ? ShimLayout.SIGNALLED : 0, window.messageOffset(), window.messageLength());
    window.seal(sendsAdded());
  }

  private void addWrite(int flags, int offset, int length) {
    int immediate = (offset / CACHE_LINE) << COUNT_BITS | (messagesRead & 0xFFFF);
    addMessage(flags, offset, length, immediate);
    unreportedMessages = 0;
    unreportedBytes = 0;
    creditDue = false;
  }

  private void deliver(int from, int to) {
    ByteBuffer ring = pair.inbound();
    for (int at = from; at < to && isOpen(); ) {
      int length =
          to - at >= NativeFrame.HEADER_LENGTH && NativeFrame.isMarked(ring, at)
              ? NativeFrame.length(ring, at)
              : 0;
      if (length < NativeFrame.HEADER_LENGTH || length > Math.min(to - at, maxFrameLength)) {
        fail(
            new ProtocolException(
                "the peer sent a frame of %d bytes, where %d were left and slot-size is %d"
                    .formatted(length, to - at, maxFrameLength)));
        return;
      }
      handler.onFrame(ring, at, length);
      at += length;
    }
  }

  // Credit for what was read rides on the next message, and is sent alone only if the peer may soon
  // run out.
  private void countRead(int length) {
    messagesRead++;
    unreportedBytes += alignUp(length);
    if (++unreportedMessages >= SendWindow.MAX_MESSAGES / 2 || unreportedBytes >= ringBytes / 4) {
      creditDue = true;
      flushLater();
    }
  }

  private void onProbe(int length) {
    probeRead = true;
    countRead(length);
    if (probeSent) {
      creditDue = true;
      flush();
      announceProven();
    } else {
      sendProbe();
    }
  }

  private void sendProbe() {
    probeSent = true;
    window.claimInNewMessage(PROBE_BYTES);
    window.commit(PROBE_BYTES);
    flush();
  }

  private void announceProven() {
    Runnable task = onProven;
    if (task != null && isOpen()) {
      onProven = null;
      task.run();
    }
  }

  /** The peer's last messages may still lie in the completion queue, so they are read first. */
  private final class DeathNotice implements LinkHandler {
    @Override
    public void onFrame(ByteBuffer buffer, int offset, int length) {
      fail(new ProtocolException("the peer sent a frame on the socket after moving to RDMA"));
    }

    @Override
    public void onWritable() {}

    @Override
    public void onEndOfInput() {
      onClosed(null);
    }

    @Override
    public void onClosed(@Nullable Throwable cause) {
      Throwable end = cause == null ? new EOFException("the peer closed the connection") : cause;
      queues.whenDrained(() -> fail(end));
    }
  }
}
