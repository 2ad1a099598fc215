package io.ringcall.jni.internal;

import io.ringcall.jni.internal.VerbsException.Problem;
import java.lang.ref.Cleaner;
import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * Pages that the shim has mapped. Their owner's close gives the memory back, but the addresses stay
 * mapped until no view of the buffer is left: a stale view reads zeros, and cannot crash the JVM.
 */
final class Memory {
  private static final Cleaner UNMAPPER = Cleaner.create();

  final ByteBuffer buffer;
  final long address;

  Memory(Shim shim, Resource owner, int length) throws VerbsException {
    ByteBuffer mapped = shim.map(length);
    if (mapped == null) {
      throw new VerbsException(Problem.CALL_FAILED, "mmap of " + length + " bytes failed");
    }
    long start = shim.address(mapped);
    buffer = mapped.order(ByteOrder.LITTLE_ENDIAN);
    address = start;
    UNMAPPER.register(mapped, () -> shim.unmap(start, length));
    owner.onClose(
        () -> {
          try {
            shim.discard(start, length);
          } finally {
            Reference.reachabilityFence(mapped);
          }
        });
  }
}
