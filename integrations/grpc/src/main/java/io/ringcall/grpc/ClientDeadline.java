package io.ringcall.grpc;

import io.grpc.CallOptions;
import io.grpc.Context;
import io.grpc.Deadline;
import io.grpc.Status;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The earlier of a call's own deadline and its context's. Its statuses have gRPC's wording, which
 * programs match.
 *
 * @param source which of the two it is
 * @param allowedNanos the time that was left when the call started
 */
record ClientDeadline(Deadline deadline, String source, long allowedNanos) {
  static @Nullable ClientDeadline of(CallOptions options, Context context) {
    Deadline own = options.getDeadline();
    Deadline inherited = context.getDeadline();
    if (inherited != null && (own == null || inherited.isBefore(own))) {
      return new ClientDeadline(inherited, "Context");
    }
    return own == null ? null : new ClientDeadline(own, "CallOptions");
  }

  private ClientDeadline(Deadline deadline, String source) {
    this(deadline, source, deadline.timeRemaining(TimeUnit.NANOSECONDS));
  }

  Status passedBeforeStart() {
    return exceeded(
        "ClientCall started after %s deadline was exceeded %.9f seconds ago",
        source, -allowedNanos / 1e9);
  }

  Status passed(@Nullable String how) {
    return exceeded("%s deadline exceeded after %.9fs. [%s]", source, allowedNanos / 1e9, how);
  }

  @SuppressWarnings("AnnotateFormatMethod") // The annotation is not among the dependencies.
  private static Status exceeded(String format, @Nullable Object... values) {
    return Status.DEADLINE_EXCEEDED.withDescription(String.format(Locale.ROOT, format, values));
  }
}
