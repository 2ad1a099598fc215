package io.ringcall.internal.buffer;

import io.ringcall.SharedBuffer;
import io.ringcall.internal.link.Segment;
import io.ringcall.internal.link.SharedMemory;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/** All or part of a {@link Block}, as its owner or a handler sees it. */
public final class BlockSlice implements SharedBuffer {
  private enum Role {
    OWNER,
    PART,
    BORROWED
  }

  final Block block;
  final int offset;
  private final int length;
  private final Role role;

  /** A part keeps its owner reachable, as an owner that is collected closes the block. */
  private final BlockSlice whole;

  private BlockSlice(Block block, int offset, int length, Role role, @Nullable BlockSlice whole) {
    this.block = block;
    this.offset = offset;
    this.length = length;
    this.role = role;
    this.whole = whole == null ? this : whole;
  }

  /** Makes a caller's buffer, in the transport's shared memory if it has any. Blocks. */
  public static SharedBuffer allocate(@Nullable SharedMemory memory, int size) throws IOException {
    Segment segment = memory == null || size == 0 ? Segment.allocate(size) : memory.allocate(size);
    Block block = new Block(segment, true, memory, Housekeeping::discard);
    BlockSlice owner = new BlockSlice(block, 0, size, Role.OWNER, null);
    Housekeeping.whenCollected(owner, block::close);
    return owner;
  }

  static BlockSlice borrowed(Block block) {
    return new BlockSlice(block, 0, block.size, Role.BORROWED, null);
  }

  @Override
  public int size() {
    return length;
  }

  @Override
  public ByteBuffer bytes() {
    ByteBuffer view = block.view(offset, length);
    if (view == null) {
      throw new IllegalStateException(
          whole.role == Role.OWNER
              ? "the buffer is closed"
              : "the call that lent the buffer has ended");
    }
    return view;
  }

  @Override
  public SharedBuffer slice(int from, int bytes) {
    Objects.checkFromIndexSize(from, bytes, length);
    return new BlockSlice(block, offset + from, bytes, Role.PART, whole);
  }

  @Override
  public boolean isOnLoan() {
    return block.isOnLoan(offset, length);
  }

  @Override
  public Mono<Void> returned() {
    return Mono.fromFuture(() -> block.returned(offset, length)).then();
  }

  @Override
  public void close() {
    if (role == Role.OWNER) {
      block.close();
    }
  }

  @Override
  public String toString() {
    return "SharedBuffer of " + length + " bytes";
  }
}
