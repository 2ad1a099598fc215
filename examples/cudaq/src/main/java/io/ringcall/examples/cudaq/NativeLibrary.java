package io.ringcall.examples.cudaq;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** One of the libraries that build.sh puts beside these classes. Thread-safe. */
final class NativeLibrary {
  private final String file;
  private boolean loaded;

  /** The build is {@code host} or {@code cuda}. */
  NativeLibrary(String source, String build) {
    this.file = "lib" + source + "-" + build + ".so";
  }

  boolean wasBuilt() {
    return NativeLibrary.class.getResource(file) != null;
  }

  @SuppressWarnings("restricted") // The manifest enables native access.
  synchronized void load() {
    if (loaded) {
      return;
    }
    if (!wasBuilt()) {
      throw new IllegalStateException(
          file + " was not built: the builds are host, which needs cc, and cuda, which needs nvcc");
    }
    try (InputStream library = NativeLibrary.class.getResourceAsStream(file)) {
      Path copy = Files.createTempFile("ringcall-example", ".so");
      try {
        Files.write(copy, library.readAllBytes());
        System.load(copy.toString());
        loaded = true;
      } finally {
        Files.delete(copy);
      }
    } catch (IOException e) {
      throw new UncheckedIOException("cannot unpack " + file + " into java.io.tmpdir", e);
    }
  }
}
