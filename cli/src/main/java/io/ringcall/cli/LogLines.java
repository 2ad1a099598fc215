package io.ringcall.cli;

import java.io.PrintWriter;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogManager;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.logging.SimpleFormatter;

/** Prints each log record as one line. */
final class LogLines extends Handler {
  /** Held, since a logger that nobody holds forgets its level. */
  private static final Logger LIBRARY = Logger.getLogger("io.ringcall");

  private static final int MAX_CAUSES = 4;

  private final PrintWriter err;

  LogLines(PrintWriter err) {
    this.err = err;
  }

  /** Takes over the process's log, unless the user has configured it. */
  static void install(PrintWriter err, Level level) {
    System.setProperty("reactor.logging.fallback", "JDK");
    if (System.getProperty("java.util.logging.config.file") != null) {
      return;
    }
    LogManager.getLogManager().reset();
    Logger root = Logger.getLogger("");
    root.setLevel(level.equals(Level.OFF) ? Level.OFF : Level.INFO);
    root.addHandler(new LogLines(err));
    LIBRARY.setLevel(level);
  }

  @Override
  public void publish(LogRecord record) {
    StringBuilder text = new StringBuilder().append(new SimpleFormatter().formatMessage(record));
    Throwable cause = record.getThrown();
    for (int i = 0; cause != null && i < MAX_CAUSES; i++, cause = cause.getCause()) {
      text.append(": ").append(cause);
      if (i == 0 && cause.getStackTrace().length > 0) {
        text.append(" at ").append(cause.getStackTrace()[0]);
      }
    }
    err.println(
        record.getInstant() + " " + record.getLevel() + " " + Terminal.oneLine(text.toString()));
  }

  @Override
  public void flush() {
    err.flush();
  }

  @Override
  public void close() {
    flush();
  }
}
