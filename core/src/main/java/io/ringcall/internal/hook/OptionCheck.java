package io.ringcall.internal.hook;

import java.util.Objects;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Lets {@code Options.Builder} refuse a bad option at once. The transports declare the options and
 * depend on the builder's package, so their registry installs the check here as it loads.
 */
public final class OptionCheck {
  private static volatile @Nullable BiConsumer<String, String> installed;

  private OptionCheck() {}

  public static void install(BiConsumer<String, String> check) {
    installed = check;
  }

  /**
   * Checks an option.
   *
   * @throws IllegalArgumentException naming the valid options, or the valid values
   */
  public static void check(String name, String value) {
    try {
      // Not a service: some uber-jars drop those files, and must still have the built-in
      // transports.
      Class.forName("io.ringcall.internal.transport.Transports");
    } catch (ClassNotFoundException e) {
      throw new IllegalStateException("ringcall-core is incomplete", e);
    }
    Objects.requireNonNull(installed).accept(name, value);
  }
}
