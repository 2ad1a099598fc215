package io.ringcall.tcp.internal;

import io.netty.buffer.ByteBuf;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A link's bytes that have been read and not delivered: part of a frame, or frames that came while
 * the loop waited or the link was paused. Owned by the loop.
 */
final class ReceiveBuffer {
  private final BlockPool blocks;
  private final Framer framer;
  private final Framer.Sink sink;

  private @Nullable DirectBlock held;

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
    DirectBlock inPlace = blocks.blockOf(bytes);
    if (inPlace != null && held != null) {
      finishHeldFrame(bytes);
    }
    if (inPlace != null && held == null) {
      split(inPlace);
      hold(bytes);
    } else {
      hold(bytes);
      deliverHeld();
    }
  }

  // Most reads of a long transfer end inside a frame. Only that frame needs copying.
  private void finishHeldFrame(ByteBuf bytes) {
    int taken = Math.min(bytes.readableBytes(), framer.maxFrameLength());
    hold(bytes, taken);
    DirectBlock block = Objects.requireNonNull(held);
    split(block);
    int undelivered = block.buffer().readableBytes();
    if (undelivered <= taken) {
      bytes.readerIndex(bytes.readerIndex() - undelivered);
      discard();
    }
  }

  /** Copies the bytes, which stay the caller's to release. */
  void hold(ByteBuf bytes) {
    hold(bytes, bytes.readableBytes());
  }

  private void hold(ByteBuf bytes, int length) {
    if (length == 0) {
      return;
    }
    if (held == null) {
      held = blocks.borrow(length);
    } else if (held.buffer().writableBytes() < length) {
      held = blocks.exchange(held, length);
    }
    held.buffer().writeBytes(bytes, length);
  }

  void deliverHeld() {
    DirectBlock block = held;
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

  private void split(DirectBlock block) {
    ByteBuf bytes = block.buffer();
    bytes.readerIndex(framer.split(block.view(), bytes.readerIndex(), bytes.writerIndex(), sink));
  }
}
