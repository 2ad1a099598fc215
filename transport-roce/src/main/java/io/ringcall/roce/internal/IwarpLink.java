package io.ringcall.roce.internal;

import io.ringcall.internal.link.Peer;
import io.ringcall.internal.loop.EventLoop;
import io.ringcall.jni.internal.QueuePair.PairShape;
import io.ringcall.jni.internal.ShimLayout;
import io.ringcall.jni.internal.VerbsException;
import java.net.ProtocolException;

/**
 * An end of {@code rdma://} on iWARP, which has no write with an immediate. A message is a plain
 * write, then a SEND of a notice, which lies behind the ring at both ends. Little-endian.
 *
 * <pre>
 * 0  u32 what would be the immediate
 * 4  u32 the message's length
 * </pre>
 */
final class IwarpLink extends NativeLink {
  private static final int NOTICE_BYTES = 8;
  private static final int NOTICE_LENGTH = 4;
  private static final int SENDS_PER_MESSAGE = 2;
  private static final int SEND_DEPTH = SENDS_PER_MESSAGE * DEPTH;
  private static final int FENCE_BYTES = 1;

  private final int notices;

  IwarpLink(EventLoop loop, LocalEnd end, int maxFrameLength, Peer peer) throws VerbsException {
    super(loop, end, maxFrameLength, shape(ringBytesFor(maxFrameLength)), peer);
    notices = ringBytesFor(maxFrameLength);
  }

  private static PairShape shape(int ringBytes) {
    return new PairShape(
        true,
        true,
        ringBytes + DEPTH * NOTICE_BYTES + FENCE_BYTES,
        ringBytes + SEND_DEPTH * NOTICE_BYTES,
        DEPTH,
        SEND_DEPTH,
        maxInline());
  }

  @Override
  int sendsPerMessage() {
    return SENDS_PER_MESSAGE;
  }

  // A completed send has only reached TCP, which closing may yet cut short.
  @Override
  boolean needsFence() {
    return true;
  }

  @Override
  boolean hearsOfCloseBySending() {
    return true;
  }

  @Override
  void expectMessage(int tag) {
    addReceive(tag, notices + tag * NOTICE_BYTES, NOTICE_BYTES);
  }

  @Override
  void addMessage(int flags, int offset, int length, int immediate) {
    if (length > 0) {
      addSend(ShimLayout.WRITE, offset, length, offset, 0);
    }
    int at = notices + (int) (sendsAdded() % SEND_DEPTH) * NOTICE_BYTES;
    pair.outbound().putInt(at, immediate).putInt(at + NOTICE_LENGTH, length);
    addSend(ShimLayout.SEND | flags, at, NOTICE_BYTES, 0, 0);
  }

  @Override
  void onReceive(int tag, boolean isWrite, int immediate, int length) {
    if (isWrite || length != NOTICE_BYTES) {
      fail(
          new ProtocolException(
              "the peer sent %d bytes in place of a notice of %d".formatted(length, NOTICE_BYTES)));
      return;
    }
    int at = notices + tag * NOTICE_BYTES;
    super.onReceive(
        tag, true, pair.inbound().getInt(at), pair.inbound().getInt(at + NOTICE_LENGTH));
  }
}
