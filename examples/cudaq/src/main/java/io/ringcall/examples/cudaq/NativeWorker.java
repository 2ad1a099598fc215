package io.ringcall.examples.cudaq;

import io.ringcall.cudaq.Worker;
import io.ringcall.cudaq.WorkerSlot;
import java.nio.ByteBuffer;
import java.util.OptionalLong;

/** One decoder of workers.c: a thread, or with {@code -Dworkers=cuda} a CUDA graph. */
final class NativeWorker implements Worker {
  private static final NativeLibrary LIBRARY =
      new NativeLibrary("workers", System.getProperty("workers", "host"));

  private final long decoderId;
  private final int distance;
  private long handle;

  NativeWorker(long decoderId, int distance) {
    this.decoderId = decoderId;
    this.distance = distance;
  }

  @Override
  public String function() {
    return "decode";
  }

  @Override
  public OptionalLong key() {
    return OptionalLong.of(decoderId);
  }

  @Override
  public long start(WorkerSlot slot) {
    LIBRARY.load();
    handle = create(distance);
    return prepare(handle, slot.memory());
  }

  @Override
  public int launch() {
    return launch(handle);
  }

  private static native int launch(long handle);

  @Override
  public boolean isRunning() {
    return isRunning(handle);
  }

  private static native boolean isRunning(long handle);

  @Override
  public void stop() {
    if (handle != 0) {
      destroy(handle);
    }
  }

  private static native long create(int distance);

  private static native long prepare(long handle, ByteBuffer memory);

  private static native void destroy(long handle);
}
