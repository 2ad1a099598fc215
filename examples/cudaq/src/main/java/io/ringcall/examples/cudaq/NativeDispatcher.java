package io.ringcall.examples.cudaq;

import io.ringcall.cudaq.GpuSession;
import io.ringcall.cudaq.SlotRing;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;

/** Runs dispatcher.c: as a thread, or with {@code -Ddispatcher=cuda} as a resident kernel. */
final class NativeDispatcher implements GpuSession {
  private static final String LIBRARY =
      "libdispatcher-" + System.getProperty("dispatcher", "host") + ".so";

  private static boolean loaded;

  private long handle;

  static boolean wasBuilt() {
    return NativeDispatcher.class.getResource(LIBRARY) != null;
  }

  @Override
  public Set<String> functions() {
    return Set.of("addThem", "noop", "accumulate", "sum");
  }

  @Override
  public long start(SlotRing ring) {
    load();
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

  @SuppressWarnings("restricted") // The manifest enables native access.
  private static synchronized void load() {
    if (loaded) {
      return;
    }
    try (InputStream library = NativeDispatcher.class.getResourceAsStream(LIBRARY)) {
      Path file = Files.createTempFile("dispatcher", ".so");
      try {
        Files.write(file, library.readAllBytes());
        System.load(file.toString());
        loaded = true;
      } finally {
        Files.delete(file);
      }
    } catch (IOException e) {
      throw new UncheckedIOException("cannot unpack " + LIBRARY + " into java.io.tmpdir", e);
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
