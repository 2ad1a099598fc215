package io.ringcall.internal.dialect;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** An encoded message that leaves in pieces. Owned by the loop, through its {@link Outbox}. */
public final class LargeMessage {
  final int id;
  final ByteBuffer bytes;
  final int length;
  int sent;
  boolean queued;
  @Nullable Runnable afterwards;

  LargeMessage(int id, ByteBuffer bytes, int length) {
    this.id = id;
    this.bytes = bytes;
    this.length = length;
  }

  public int length() {
    return length;
  }

  /** Runs once the last piece has left, unless the link closes first. */
  public void whenSent(Runnable task) {
    afterwards = task;
  }

  public boolean isSent() {
    return sent == length;
  }
}
