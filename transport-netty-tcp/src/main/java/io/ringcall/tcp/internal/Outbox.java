package io.ringcall.tcp.internal;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelOutboundBuffer;
import io.ringcall.internal.link.Link;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;

/**
 * A link's unsent frames: one block, which is filled in place and written whole. While the kernel
 * has taken only part of it, there is no room. Owned by the loop.
 */
final class Outbox {
  private static final ByteBuffer NO_CLAIM = ByteBuffer.allocate(0).order(ByteOrder.LITTLE_ENDIAN);

  private final Channel channel;
  private final BlockPool blocks;
  private final Runnable onDrained;

  private @Nullable Block batch;
  private int lastBatchLength;
  private boolean congested;

  Outbox(Channel channel, BlockPool blocks, Runnable onDrained) {
    this.channel = channel;
    this.blocks = blocks;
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

  @SuppressWarnings("FutureReturnValueIgnored") // A void promise reports through the pipeline.
  void flush() {
    Block block = batch;
    if (block == null || congested) {
      return;
    }
    lastBatchLength = block.buffer().readableBytes();
    if (lastBatchLength > 0) {
      channel.writeAndFlush(block.buffer().retain(), channel.voidPromise());
      // TLS lets go of the block once it is encrypted, which is not yet sent.
      ChannelOutboundBuffer unsent = channel.unsafe().outboundBuffer();
      if (block.buffer().refCnt() > 1 || (unsent != null && !unsent.isEmpty())) {
        congested = true;
        channel.writeAndFlush(Unpooled.EMPTY_BUFFER).addListener(written -> drained());
        return;
      }
    }
    drained();
  }

  void discard() {
    if (batch != null) {
      blocks.giveBack(batch);
      batch = null;
    }
  }

  private void drained() {
    congested = false;
    discard();
    onDrained.run();
  }
}
