package io.ringcall.jni.internal;

import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Memory that a queue pair's device may reach. It keeps the buffer from being collected until it
 * closes. Owned by the pair's thread, which may have another close it while the pair stays open.
 */
public final class Registration {
  final long handle;
  final int localKey;

  private final Domain domain;
  private final long address;
  private final int length;
  private final int remoteKey;
  private @Nullable ByteBuffer memory;

  Registration(
      Domain domain, ByteBuffer memory, long address, long handle, int localKey, int remoteKey) {
    this.domain = domain;
    this.memory = memory;
    this.address = address;
    this.length = memory.capacity();
    this.handle = handle;
    this.localKey = localKey;
    this.remoteKey = remoteKey;
  }

  /** What work requests, at either end, call the first byte. */
  public long address() {
    return address;
  }

  public int length() {
    return length;
  }

  public int remoteKey() {
    return remoteKey;
  }

  /** Once this returns, the device refuses the keys. It may be called again. */
  public void close() {
    try {
      domain.deregister(this);
    } finally {
      Reference.reachabilityFence(memory);
      memory = null;
    }
  }
}
