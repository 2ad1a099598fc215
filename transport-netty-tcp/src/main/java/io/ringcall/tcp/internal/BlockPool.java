package io.ringcall.tcp.internal;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import java.util.ArrayDeque;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One loop's buffers, in powers of two. A link borrows a block only while it has bytes to hold, so
 * an idle one costs none. Netty's allocator is behind this, but would make a new {@code ByteBuffer}
 * view for every loan. Owned by the loop.
 */
final class BlockPool {
  private static final int MIN_BLOCK_SIZE = 1024;
  private static final int MAX_SPARE_BYTES = 4 << 20;
  private static final int READ_BYTES = 64 * 1024;

  // Linux cuts a write into packets of just under 64 KiB, so 256 KiB would take a fifth.
  private static final int BATCH_BYTES = 252 * 1024;

  // Peers that do not read pin their links' blocks. Once this much is lent, links read and batch
  // less at a time.
  private static final int SCARCE_FROM_LENT_BYTES = 8 << 20;
  private static final int STEP_BYTES_WHEN_SCARCE = 4 * 1024;

  private final List<ArrayDeque<DirectBlock>> sparesByLog2 =
      Stream.generate(() -> new ArrayDeque<DirectBlock>(0)).limit(Integer.SIZE).toList();

  private @Nullable DirectBlock forReading;
  private long spareBytes;
  private long lentBytes;

  /** The most that a link should read at once. */
  int readLimit() {
    return lentBytes < SCARCE_FROM_LENT_BYTES ? READ_BYTES : STEP_BYTES_WHEN_SCARCE;
  }

  /** The high-water mark of a link's unsent bytes, which one frame may cross. */
  int batchLimit() {
    return lentBytes < SCARCE_FROM_LENT_BYTES ? BATCH_BYTES : STEP_BYTES_WHEN_SCARCE;
  }

  /** The block that every socket is read into, with room for {@link #readLimit} bytes. */
  ByteBuf startRead() {
    if (forReading == null) {
      forReading = allocate(READ_BYTES);
    }
    int start = READ_BYTES - readLimit();
    return forReading.buffer().setIndex(start, start).retain();
  }

  /** The block of {@link #startRead}, or null if these bytes lie elsewhere. */
  @SuppressWarnings("ReferenceEquality") // Equal buffers are those with equal contents.
  @Nullable DirectBlock blockOf(ByteBuf bytes) {
    return forReading != null && forReading.buffer() == bytes ? forReading : null;
  }

  /** An empty block, which the borrower must {@link #giveBack}. */
  DirectBlock borrow(int minSize) {
    int log2 = log2(Math.max(minSize, MIN_BLOCK_SIZE));
    DirectBlock block = sparesByLog2.get(log2).pollLast();
    if (block == null) {
      block = allocate(1 << log2);
    } else {
      spareBytes -= block.size();
    }
    lentBytes += block.size();
    return block;
  }

  /**
   * Moves a block's bytes to the start of another with room for {@code more}, and takes it back.
   */
  DirectBlock exchange(DirectBlock old, int more) {
    DirectBlock block = borrow(old.buffer().readableBytes() + more);
    block.buffer().writeBytes(old.buffer());
    giveBack(old);
    return block;
  }

  void giveBack(DirectBlock block) {
    lentBytes -= block.size();
    if (block.buffer().refCnt() > 1 || spareBytes + block.size() > MAX_SPARE_BYTES) {
      block.buffer().release();
    } else {
      block.buffer().clear();
      spareBytes += block.size();
      sparesByLog2.get(log2(block.size())).addLast(block);
    }
  }

  long lentBytes() {
    return lentBytes;
  }

  void close() {
    for (ArrayDeque<DirectBlock> spares : sparesByLog2) {
      spares.forEach(block -> block.buffer().release());
      spares.clear();
    }
    if (forReading != null) {
      forReading.buffer().release();
      forReading = null;
    }
  }

  private static DirectBlock allocate(int size) {
    return new DirectBlock(ByteBufAllocator.DEFAULT.directBuffer(size, size));
  }

  private static int log2(int size) {
    return Integer.SIZE - Integer.numberOfLeadingZeros(size - 1);
  }
}
