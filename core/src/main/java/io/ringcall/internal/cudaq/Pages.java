package io.ringcall.internal.cudaq;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Memory for code outside the JVM, in whole pages, since those are what a GPU maps. */
public final class Pages {
  private static final int PAGE = 4096;

  private Pages() {}

  static int roundUp(int bytes) {
    return (bytes + PAGE - 1) & -PAGE;
  }

  public static ByteBuffer allocate(int bytes) {
    return ByteBuffer.allocateDirect(roundUp(bytes) + PAGE - 1).alignedSlice(PAGE);
  }

  public static ByteBuffer view(ByteBuffer pages) {
    return pages.duplicate().order(ByteOrder.LITTLE_ENDIAN);
  }
}
