package io.ringcall.internal.cudaq;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** CUDA-Q's slot flag: a u64 that is free, in progress, an error, or else the slot's address. */
public final class SlotFlag {
  public static final long FREE = 0;
  public static final long IN_PROGRESS = 0xEEEEEEEEEEEEEEEEL;

  private static final long ERROR_TAG = 0xDEAD;
  private static final int ERROR_TAG_SHIFT = 48;
  private static final VarHandle FLAGS =
      MethodHandles.byteBufferViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  private SlotFlag() {}

  /** With acquire ordering. */
  public static long get(ByteBuffer memory, int offset) {
    return (long) FLAGS.getAcquire(memory, offset);
  }

  /** With release ordering. */
  public static void set(ByteBuffer memory, int offset, long flag) {
    FLAGS.setRelease(memory, offset, flag);
  }

  public static boolean isError(long flag) {
    return flag >>> ERROR_TAG_SHIFT == ERROR_TAG;
  }

  public static long errorCode(long flag) {
    return flag & ((1L << ERROR_TAG_SHIFT) - 1);
  }
}
