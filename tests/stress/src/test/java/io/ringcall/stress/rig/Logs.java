package io.ringcall.stress.rig;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;

/**
 * Keeps Ringcall's log off the console while it is open, and fails on closing if an error was
 * logged: a loop survives any exception, so that is the only trace of one.
 */
public final class Logs extends Handler implements AutoCloseable {
  private static final Logger LOGGER = Logger.getLogger("io.ringcall");

  private final List<LogRecord> records = new CopyOnWriteArrayList<>();

  public Logs() {
    LOGGER.setUseParentHandlers(false);
    LOGGER.addHandler(this);
  }

  public boolean mention(String fragment) {
    return records.stream().anyMatch(record -> record.getMessage().contains(fragment));
  }

  @Override
  public void publish(LogRecord record) {
    records.add(record);
  }

  @Override
  public void flush() {}

  @Override
  public void close() {
    LOGGER.removeHandler(this);
    LOGGER.setUseParentHandlers(true);
    for (LogRecord record : records) {
      if (record.getLevel().equals(Level.SEVERE)) {
        throw new AssertionError("logged: " + record.getMessage(), record.getThrown());
      }
    }
  }
}
