package io.ringcall.examples.cudaq;

import io.ringcall.cudaq.GpuSession;
import io.ringcall.cudaq.SlotRing;
import java.nio.ByteBuffer;
import java.util.Set;

/** Runs dispatcher.c: as a thread, or with {@code -Ddispatcher=cuda} as a resident kernel. */
final class NativeDispatcher implements GpuSession {
  private static final NativeLibrary LIBRARY =
      new NativeLibrary("dispatcher", System.getProperty("dispatcher", "host"));

  private long handle;

  static boolean wasBuilt() {
    return LIBRARY.wasBuilt();
  }

  @Override
  public Set<String> functions() {
    return Set.of("addThem", "noop", "accumulate", "sum", "decode");
  }

  @Override
  public long start(SlotRing ring) {
    LIBRARY.load();
    handle = create();
    return launch(
        handle,
        ring.memory(),
        ring.slots(),
        ring.slotSize(),
        ring.requestFlagOffset(0),
        ring.responseFlagOffset(0),
        ring.responseOffset(0));
  }

  @Override
  public void stop() {
    if (handle != 0) {
      destroy(handle);
    }
  }

  private static native long create();

  private static native long launch(
      long handle,
      ByteBuffer memory,
      int slots,
      int slotSize,
      int requestFlags,
      int responseFlags,
      int responses);

  private static native void destroy(long handle);
}
