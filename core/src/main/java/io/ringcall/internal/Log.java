package io.ringcall.internal;

import java.lang.System.Logger;
import java.lang.System.Logger.Level;

/** Ringcall's one logger, {@code io.ringcall}. Nothing on the hot path logs. */
public final class Log {
  private static final Logger LOGGER = System.getLogger("io.ringcall");

  private Log() {}

  public static void debug(String message) {
    LOGGER.log(Level.DEBUG, message);
  }

  public static void info(String message) {
    LOGGER.log(Level.INFO, message);
  }

  public static void warn(String message) {
    LOGGER.log(Level.WARNING, message);
  }

  public static void error(String message, Throwable error) {
    LOGGER.log(Level.ERROR, message, error);
  }

  /** An exception's own sentence, or its type where it has none. */
  public static String describe(Throwable error) {
    String message = error.getMessage();
    return message == null || message.isBlank() ? error.toString() : message;
  }
}
