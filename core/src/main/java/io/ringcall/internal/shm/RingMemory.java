package io.ringcall.internal.shm;

import io.ringcall.internal.select.Quietly;
import java.io.IOException;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.channels.FileChannel.MapMode;

/**
 * Memory outside the heap that is freed on request, without waiting for the collector. It comes
 * from an {@code Arena} on Java 22 and later, and is freed by {@code Unsafe.invokeCleaner} before;
 * both are reached by reflection, as neither compiles cleanly for 17.
 */
final class RingMemory {
  private static final boolean HAS_ARENA = Runtime.version().feature() >= 22;
  private static final String ARENA = "java.lang.foreign.Arena";

  private final ByteBuffer buffer;
  private final AutoCloseable owner;

  private RingMemory(ByteBuffer buffer, AutoCloseable owner) {
    this.buffer = buffer.order(ByteOrder.LITTLE_ENDIAN);
    this.owner = owner;
  }

  /** Zeroed memory that starts on a pair of cache lines. */
  static RingMemory allocate(int length) throws IOException {
    int alignment = RingLayout.LINE_PAIR;
    if (HAS_ARENA) {
      return inArena(
          arena ->
              Class.forName(ARENA)
                  .getMethod("allocate", long.class, long.class)
                  .invoke(arena, (long) length, (long) alignment));
    }
    ByteBuffer whole = ByteBuffer.allocateDirect(length + 2 * alignment);
    return new RingMemory(whole.alignedSlice(alignment), () -> invokeCleaner(whole));
  }

  static RingMemory map(FileChannel file, int length) throws IOException {
    if (HAS_ARENA) {
      return inArena(
          arena ->
              FileChannel.class
                  .getMethod("map", MapMode.class, long.class, long.class, Class.forName(ARENA))
                  .invoke(file, MapMode.READ_WRITE, 0L, (long) length, arena));
    }
    ByteBuffer mapped = file.map(MapMode.READ_WRITE, 0, length);
    return new RingMemory(mapped, () -> invokeCleaner(mapped));
  }

  /** Little-endian. */
  ByteBuffer buffer() {
    return buffer;
  }

  /** Call once, when no thread will touch the buffer again: one that did could crash the JVM. */
  void free() {
    Quietly.close(owner);
  }

  private static RingMemory inArena(SegmentSource source) throws IOException {
    try {
      AutoCloseable arena = (AutoCloseable) Class.forName(ARENA).getMethod("ofShared").invoke(null);
      Object segment = source.segmentIn(arena);
      Class<?> segmentType = Class.forName("java.lang.foreign.MemorySegment");
      return new RingMemory(
          (ByteBuffer) segmentType.getMethod("asByteBuffer").invoke(segment), arena);
    } catch (InvocationTargetException e) {
      throw new IOException(String.valueOf(e.getCause()), e);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("this JVM lacks " + ARENA, e);
    }
  }

  private static void invokeCleaner(ByteBuffer buffer) throws ReflectiveOperationException {
    Class<?> unsafe = Class.forName("sun.misc.Unsafe");
    Field instance = unsafe.getDeclaredField("theUnsafe");
    instance.setAccessible(true);
    unsafe.getMethod("invokeCleaner", ByteBuffer.class).invoke(instance.get(null), buffer);
  }

  private interface SegmentSource {
    Object segmentIn(Object arena) throws ReflectiveOperationException;
  }
}
