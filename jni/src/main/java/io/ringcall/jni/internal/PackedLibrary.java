package io.ringcall.jni.internal;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;

/** A native library that travels in this jar. */
public record PackedLibrary(String name) {
  /** The folder into which a library is extracted. */
  public static final String FOLDER_PROPERTY = "ringcall.jni.dir";

  /** What an {@link IllegalCallerException} from {@link #load} means. */
  public static final String ACCESS_DENIED =
      "the JVM denies native access; start it with --enable-native-access=ALL-UNNAMED, or =io.ringcall.jni on the module path";

  public static Path folder() {
    return Path.of(System.getProperty(FOLDER_PROPERTY, System.getProperty("java.io.tmpdir")))
        .toAbsolutePath();
  }

  /** Loads it into this class loader. Returns false if the jar has none for this system. */
  public boolean load() throws IOException {
    String prefix = "libringcall-" + name + "-";
    String resource = "/META-INF/native/" + prefix + System.getProperty("os.arch") + ".so";
    try (InputStream library = PackedLibrary.class.getResourceAsStream(resource)) {
      if (library == null || !"Linux".equals(System.getProperty("os.name"))) {
        return false;
      }
      // The JVM lets one class loader have a file, so each gets a copy under a name of its own.
      Path file = Files.createTempFile(folder(), prefix, ".so");
      try {
        try (OutputStream out = Files.newOutputStream(file)) {
          library.transferTo(out);
        }
        System.load(file.toString());
        return true;
      } finally {
        Files.deleteIfExists(file);
      }
    }
  }
}
