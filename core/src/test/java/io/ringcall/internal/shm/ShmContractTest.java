package io.ringcall.internal.shm;

import io.ringcall.Options;
import io.ringcall.contract.NativeContract;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.io.TempDir;

class ShmContractTest extends NativeContract {
  private static final AtomicInteger NAMES = new AtomicInteger();

  @TempDir(factory = ShortTempDir.class)
  static Path dir;

  @Override
  protected String listenAddress() {
    return "shm://test-" + NAMES.incrementAndGet();
  }

  @Override
  protected void configureServer(Options.Builder options) {
    options.dir(dir);
  }

  @Override
  protected void configureCaller(Options.Builder options) {
    options.dir(dir);
  }
}
