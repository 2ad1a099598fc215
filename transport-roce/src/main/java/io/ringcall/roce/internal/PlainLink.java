package io.ringcall.roce.internal;

import io.ringcall.Dialect;
import io.ringcall.internal.link.Peer;
import io.ringcall.internal.loop.EventLoop;
import io.ringcall.jni.internal.QueuePair.PairShape;
import io.ringcall.jni.internal.ShimLayout;
import io.ringcall.jni.internal.VerbsException;
import java.nio.ByteBuffer;
import java.util.Objects;

/**
 * An end of {@code cpu-roce://}: an unreliable queue pair, and one send for each frame, from a
 * buffer of its own.
 */
abstract class PlainLink extends QueueLink {
  // Unsignalled sends keep their buffers, so a whole ring in flight needs a few more.
  private static final int MAX_SPARE_BUFFERS = 16;

  final Geometry geometry;

  private final int bufferBytes;
  private final int outboundBytes;
  private int offset;

  PlainLink(EventLoop loop, LocalEnd end, Geometry geometry, PairShape shape, String peerAddress)
      throws VerbsException {
    super(loop, end, shape, new Peer(peerAddress, RoceTransport.CPU_ROCE.name()));
    this.geometry = geometry;
    this.bufferBytes = alignUp(geometry.slotSize());
    this.outboundBytes = shape.outboundBytes();
  }

  static PairShape shape(Geometry geometry, boolean service, int inboundBytes, int receiveDepth) {
    int buffers = geometry.slots() + Math.min(geometry.slots(), MAX_SPARE_BUFFERS);
    int outboundBytes = buffers * alignUp(geometry.slotSize());
    return new PairShape(
        false, service, inboundBytes, outboundBytes, receiveDepth, buffers + 1, maxInline());
  }

  /** Adds the send of a committed frame. */
  abstract void send(int offset, int length);

  /** Adds the SEND of a reply, padded with zeros to at least {@code paddedLength}. */
  final void addReply(int offset, int length, int paddedLength) {
    ByteBuffer buffer = sendBuffer();
    int at = length;
    for (; at + Long.BYTES <= paddedLength; at += Long.BYTES) {
      buffer.putLong(offset + at, 0);
    }
    for (; at < paddedLength; at++) {
      buffer.put(offset + at, (byte) 0);
    }
    addSend(ShimLayout.SEND, offset, at, 0, 0);
  }

  @Override
  public final Dialect dialect() {
    return Dialect.PLAIN;
  }

  @Override
  public final int maxFrameLength() {
    return geometry.slotSize();
  }

  @Override
  public final int claim(int maxLength) {
    Objects.checkIndex(maxLength, geometry.slotSize() + 1);
    return isOpen() && hasRoom() ? offset : noRoom();
  }

  @Override
  public final void commit(int length) {
    if (isOpen()) {
      send(offset, length);
      offset = offset + bufferBytes == outboundBytes ? 0 : offset + bufferBytes;
    }
  }

  @Override
  final boolean hasRoom() {
    return hasSendEntries(1);
  }
}
