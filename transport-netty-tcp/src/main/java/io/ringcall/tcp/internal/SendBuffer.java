package io.ringcall.tcp.internal;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelFutureListener;
import io.ringcall.internal.link.Link;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;

/**
 * A link's unsent frames: one block, which is filled in place and written whole. While the kernel
 * has taken only part of it, there is no room. Owned by the loop.
 */
final class SendBuffer {
  private static final ByteBuffer NO_CLAIM = ByteBuffer.allocate(0).order(ByteOrder.LITTLE_ENDIAN);

  private final Channel channel;
  private final BlockPool blocks;
  private final boolean encrypted;
  private final Runnable onDrained;
  private final ChannelFutureListener onWritten = this::onWritten;

  private @Nullable DirectBlock batch;
  private int lastBatchLength;
  private boolean congested;

  SendBuffer(SocketHandler connection, Runnable onDrained) {
    this.channel = connection.socket();
    this.blocks = connection.driver().blocks();
    this.encrypted = connection.tls() != null;
    this.onDrained = onDrained;
  }

  boolean hasRoom() {
    return !congested && (batch == null || batch.buffer().writerIndex() < blocks.batchLimit());
  }

  int claim(int maxLength) {
    if (!hasRoom()) {
      return Link.NO_ROOM;
    }
    if (batch == null) {
      // A batch tends to be as long as the last, and growing would copy it.
      batch = blocks.borrow(Math.min(lastBatchLength, blocks.batchLimit() / 2) + maxLength);
      return 0;
    }
    int length = batch.buffer().writerIndex();
    if (maxLength > batch.size() - length) {
      batch = blocks.exchange(batch, maxLength);
    }
    return length;
  }

  ByteBuffer view() {
    return batch == null ? NO_CLAIM : batch.view();
  }

  void commit(int length) {
    if (batch != null) {
      ByteBuf bytes = batch.buffer();
      bytes.writerIndex(bytes.writerIndex() + length);
    }
  }

  void flush() {
    DirectBlock block = batch;
    if (block == null || congested) {
      return;
    }
    lastBatchLength = block.buffer().readableBytes();
    if (lastBatchLength == 0) {
      drained();
    } else if (encrypted) {
      writeEncrypted(block.buffer().retain());
    } else {
      writeInClear(block.buffer().retain());
    }
  }

  void discard() {
    if (batch != null) {
      blocks.giveBack(batch);
      batch = null;
    }
  }

  // A promise would be an allocation, so only a write that the kernel has not taken gets one.
  @SuppressWarnings("FutureReturnValueIgnored") // A void promise fails through the pipeline.
  private void writeInClear(ByteBuf bytes) {
    channel.writeAndFlush(bytes, channel.voidPromise());
    if (bytes.refCnt() == 1) {
      drained();
    } else {
      awaitWrite(channel.writeAndFlush(Unpooled.EMPTY_BUFFER));
    }
  }

  // TLS lets go of the bytes before they are sent, and tells a void promise of no failure.
  private void writeEncrypted(ByteBuf bytes) {
    awaitWrite(channel.writeAndFlush(bytes));
  }

  private void awaitWrite(ChannelFuture write) {
    congested = true;
    write.addListener(onWritten);
  }

  private void onWritten(ChannelFuture write) {
    if (!write.isSuccess() && channel.isOpen()) {
      channel.pipeline().fireExceptionCaught(write.cause());
    }
    drained();
  }

  private void drained() {
    congested = false;
    discard();
    onDrained.run();
  }
}
