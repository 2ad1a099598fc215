package io.ringcall.internal.shm;

import io.ringcall.internal.Log;
import io.ringcall.internal.link.SealedFiles;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import org.jspecify.annotations.Nullable;

/** Finds {@link SealedFiles}, when the first shared buffer needs them. That blocks. */
final class Sealing {
  /** Null without ringcall-jni, or where its library cannot be loaded. */
  static final @Nullable SealedFiles FILES = find();

  private Sealing() {}

  private static @Nullable SealedFiles find() {
    try {
      return ServiceLoader.load(SealedFiles.class, SealedFiles.class.getClassLoader())
          .findFirst()
          .orElse(null);
    } catch (ServiceConfigurationError e) {
      Log.warn(
          "shared buffers cannot be sealed, so other users and containers get copies of them: "
              + Log.describe(e.getCause() == null ? e : e.getCause()));
      return null;
    }
  }
}
