package io.ringcall.tcp.internal;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** The warnings that Ringcall logs during a test. */
final class Logs extends Handler implements BeforeEachCallback, AfterEachCallback {
  final List<String> warnings = new CopyOnWriteArrayList<>();

  private final Logger logger = Logger.getLogger("io.ringcall");

  void awaitWarning(String text) {
    Rig.until(() -> warnings.stream().anyMatch(line -> line.contains(text)));
  }

  @Override
  public void beforeEach(ExtensionContext context) {
    logger.addHandler(this);
  }

  @Override
  public void afterEach(ExtensionContext context) {
    logger.removeHandler(this);
  }

  @Override
  public void publish(LogRecord line) {
    if (line.getLevel().equals(Level.WARNING)) {
      warnings.add(line.getMessage());
    }
  }

  @Override
  public void flush() {}

  @Override
  public void close() {}
}
