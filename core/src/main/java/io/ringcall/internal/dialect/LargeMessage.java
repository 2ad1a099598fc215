package io.ringcall.internal.dialect;

import java.nio.ByteBuffer;

/** An encoded message that leaves in pieces. Owned by the loop, through its {@link Outbox}. */
public final class LargeMessage {
  final int id;
  final ByteBuffer bytes;
  final int length;
  int sent;
  boolean queued;

  LargeMessage(int id, ByteBuffer bytes, int length) {
    this.id = id;
    this.bytes = bytes;
    this.length = length;
  }

  public int length() {
    return length;
  }

  public boolean isSent() {
    return sent == length;
  }
}
