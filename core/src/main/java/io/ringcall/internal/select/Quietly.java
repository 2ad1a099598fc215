package io.ringcall.internal.select;

import io.ringcall.internal.Log;
import org.jspecify.annotations.Nullable;

/** Closes resources whose failure to close can only be logged. */
public final class Quietly {
  private Quietly() {}

  /** Closes a resource, if there is one, and logs any failure. */
  public static void close(@Nullable AutoCloseable resource) {
    try {
      if (resource != null) {
        resource.close();
      }
    } catch (Exception e) {
      Log.warn("could not free a resource, which may leak: " + e);
    }
  }
}
