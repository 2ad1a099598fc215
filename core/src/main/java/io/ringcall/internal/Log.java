package io.ringcall.internal;

import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import org.jspecify.annotations.Nullable;

/**
 * Ringcall's one logger, {@code io.ringcall}. Nothing on the hot path logs, and logging never
 * throws. Whatever a peer or a user's code can cause again and again goes through a {@code
 * RepeatLog}.
 */
public final class Log {
  private static final Logger LOGGER = System.getLogger("io.ringcall");

  private Log() {}

  public static void debug(String message) {
    write(Level.DEBUG, message, null);
  }

  public static void info(String message) {
    write(Level.INFO, message, null);
  }

  public static void warn(String message) {
    write(Level.WARNING, message, null);
  }

  public static void error(String message, Throwable error) {
    write(Level.ERROR, message, error);
  }

  public static void write(Level level, String message, @Nullable Throwable error) {
    try {
      LOGGER.log(level, message, error);
    } catch (Throwable brokenLogger) {
      // There is nowhere left to tell, and the caller may be halfway through a clean-up.
    }
  }

  /** An exception's own sentence, or its type where it has none. */
  public static String describe(Throwable error) {
    String message = error.getMessage();
    return message == null || message.isBlank() ? error.toString() : message;
  }
}
