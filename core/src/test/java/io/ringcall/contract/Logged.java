package io.ringcall.contract;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Handler;
import java.util.logging.LogRecord;
import java.util.logging.Logger;

/** Records what Ringcall logs while it is open. */
public final class Logged extends Handler implements AutoCloseable {
  private final Logger logger = Logger.getLogger("io.ringcall");
  private final List<String> lines = new CopyOnWriteArrayList<>();

  public Logged() {
    logger.addHandler(this);
  }

  public List<String> containing(String fragment) {
    return lines.stream().filter(line -> line.contains(fragment)).toList();
  }

  public String await(String fragment) {
    Ends.until(() -> !containing(fragment).isEmpty());
    return containing(fragment).get(0);
  }

  @Override
  public void publish(LogRecord record) {
    lines.add(record.getMessage() + (record.getThrown() == null ? "" : ": " + record.getThrown()));
  }

  @Override
  public void flush() {}

  @Override
  public void close() {
    logger.removeHandler(this);
  }
}
