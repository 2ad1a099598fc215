package io.ringcall.tcp.internal;

import io.netty.buffer.ByteBuf;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * Direct memory of a fixed size, seen two ways. Netty releases what it is handed, so it is handed
 * the buffer only with a further reference.
 *
 * @param buffer for Netty; its reader and writer indexes mark the bytes in use
 * @param view for frames: little-endian, and only ever used with absolute indexes
 */
record DirectBlock(ByteBuf buffer, ByteBuffer view) {
  DirectBlock(ByteBuf buffer) {
    this(buffer, buffer.nioBuffer(0, buffer.capacity()).order(ByteOrder.LITTLE_ENDIAN));
  }

  int size() {
    return view.capacity();
  }
}
