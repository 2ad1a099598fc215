package io.ringcall.tcp.internal;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.DefaultMaxMessagesRecvByteBufAllocator;

/**
 * Reads a socket into its loop's one block, once a poll: readiness is level-triggered, so what is
 * left is found again, and no read is spent on learning that nothing is.
 */
final class SharedReads extends DefaultMaxMessagesRecvByteBufAllocator {
  private final BlockPool blocks;

  SharedReads(BlockPool blocks) {
    this.blocks = blocks;
  }

  @Override
  @SuppressWarnings("deprecation") // Netty's signature.
  public Handle newHandle() {
    return new MaxMessageHandle() {
      @Override
      public ByteBuf allocate(ByteBufAllocator unused) {
        return blocks.startRead();
      }

      @Override
      public int guess() {
        return blocks.readLimit();
      }
    };
  }
}
