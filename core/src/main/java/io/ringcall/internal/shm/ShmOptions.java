package io.ringcall.internal.shm;

import io.ringcall.internal.config.Option;
import io.ringcall.internal.config.Values;
import java.nio.file.Path;
import java.util.List;

/** The options of {@code shm://}. */
final class ShmOptions {
  static final Option<Path> DIR = new Option<>("dir", null, Values::path);
  static final Option<String> GROUP = new Option<>("group", null, Values::text);

  static final List<Option<?>> ALL = List.of(DIR, GROUP);

  private ShmOptions() {}
}
