package io.ringcall.tcp.internal;

import io.netty.buffer.ByteBuf;
import org.jspecify.annotations.Nullable;

/**
 * A link's bytes that have been read and not delivered: part of a frame, or frames that came while
 * the loop waited or the link was paused. Owned by the loop.
 */
final class ReceiveBuffer {
  private final BlockPool blocks;
  private final Framer framer;
  private final Framer.Sink sink;

  private @Nullable Block held;

  ReceiveBuffer(BlockPool blocks, Framer framer, Framer.Sink sink) {
    this.blocks = blocks;
    this.framer = framer;
    this.sink = sink;
  }

  boolean isEmpty() {
    return held == null;
  }

  /** Delivers what it can from where the socket put it, and holds the rest. */
  void deliver(ByteBuf bytes) {
    Block inPlace = held == null ? blocks.blockOf(bytes) : null;
    if (inPlace != null) {
      split(inPlace);
      hold(bytes);
    } else {
      hold(bytes);
      deliverHeld();
    }
  }

  /** Copies the bytes, which stay the caller's to release. */
  void hold(ByteBuf bytes) {
    int length = bytes.readableBytes();
    if (length == 0) {
      return;
    }
    if (held == null) {
      held = blocks.borrow(length);
    } else if (held.buffer().writableBytes() < length) {
      held = blocks.exchange(held, length);
    }
    held.buffer().writeBytes(bytes);
  }

  void deliverHeld() {
    Block block = held;
    if (block == null) {
      return;
    }
    split(block);
    if (!block.buffer().isReadable()) {
      discard();
    } else if (block.buffer().readerIndex() > block.size() / 2) {
      // The tail of a burst must not pin the burst's block.
      held = blocks.exchange(block, 0);
    }
  }

  void discard() {
    if (held != null) {
      blocks.giveBack(held);
      held = null;
    }
  }

  private void split(Block block) {
    ByteBuf bytes = block.buffer();
    bytes.readerIndex(framer.split(block.view(), bytes.readerIndex(), bytes.writerIndex(), sink));
  }
}
