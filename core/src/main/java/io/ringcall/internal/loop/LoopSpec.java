package io.ringcall.internal.loop;

import io.ringcall.Idle;
import java.util.Locale;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * What identifies a loop: users with equal specifications share one.
 *
 * @param family names the kind of driver, such as {@code tcp}
 * @param name the {@code loop} option, or empty for the shared loop
 * @param index tells apart the loops of a server that has several
 * @param clock null for the system's
 * @param onStart runs first on the loop's thread
 */
public record LoopSpec(
    String family,
    Idle idle,
    String name,
    int index,
    @Nullable LongSupplier clock,
    @Nullable Runnable onStart) {

  String threadName() {
    String label = name.isEmpty() ? idle.name().toLowerCase(Locale.ROOT) : name;
    return "ringcall-" + family + "-" + label + (index == 0 ? "" : "-" + index);
  }
}
