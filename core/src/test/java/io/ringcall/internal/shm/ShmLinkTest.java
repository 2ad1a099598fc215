package io.ringcall.internal.shm;

import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;

class ShmLinkTest extends RingLinkCases {
  @TempDir(factory = ShortTempDir.class)
  static Path dir;

  @Override
  String address(String options) {
    return "shm://links?dir=" + dir + "&" + options;
  }
}
