package io.ringcall.internal.caller;

import io.ringcall.internal.Log;
import io.ringcall.internal.config.Option;
import io.ringcall.internal.config.Settings;
import io.ringcall.internal.payload.Origin;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Notices a device that may be pointed at the wrong service, since names and types can agree by
 * chance. Two ends may also use different interfaces on purpose. Owned by the loop.
 */
final class InterfaceCheck {
  /** The service chooses its names, so it must not be able to fill the log or the heap. */
  private static final int MAX_WARNINGS = 64;

  private final String device;
  private final boolean refuses;
  private final Set<List<String>> warned = new HashSet<>();

  InterfaceCheck(String device, Settings settings) {
    this.device = device;
    this.refuses = settings.get(Option.MATCH_INTERFACE);
  }

  /** Why the function must not be called, or null. Warns once for each pair of interfaces. */
  @Nullable String refusal(String function, Origin ours, Origin theirs) {
    if (ours.agreesWith(theirs)) {
      return null;
    }
    String difference =
        "the caller has it from %s, and the service from %s".formatted(ours.name(), theirs.name());
    if (refuses) {
      return difference + " (match-interface)";
    }
    if (warned.size() < MAX_WARNINGS && warned.add(List.of(ours.name(), theirs.name()))) {
      Log.warn(
          "%s on %s: %s. Check that this is the right service; match-interface=true refuses such calls"
              .formatted(function, device, difference));
    }
    return null;
  }
}
