package io.ringcall.internal.caller;

import io.ringcall.DeviceCallException;
import io.ringcall.internal.replica.Replica;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a call remembers once it may be sent more than once. Owned by the loop. */
final class Attempts {
  /** The replicas that have had the call, which it now avoids. */
  final List<Replica<?>> tried = new ArrayList<>(2);

  int retries;

  /** Whether an attempt other than the latest may have run, which every later failure must say. */
  boolean mayHaveRun;

  @Nullable DeviceCallException firstFailure;

  /** The call's deadline while it backs off, when its own field holds the end of the pause. */
  long deadlineNanos;

  @Nullable Hedge<?, ?> hedge;

  /** A clause for the end of a later failure's message, or nothing. */
  String story() {
    return firstFailure == null
        ? ""
        : "; this was attempt %d, and the first failed with: %s"
            .formatted(retries + 1, firstFailure.getMessage());
  }
}
