package io.ringcall.grpc;

import io.grpc.Context;
import io.grpc.Deadline;
import io.grpc.Metadata;
import io.ringcall.server.IncomingCall;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Delayed;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** gRPC's deadlines as Ringcall's, which alone keeps their time. */
final class CallDeadlines {
  /** Every call in a slot has a timeout. This one, near the wire's longest, stands for none. */
  static final long NONE_NANOS = Duration.ofDays(49).toNanos();

  /** A call that is cancelled with less than one of these left has met its deadline. */
  static final TimeUnit PRECISION = TimeUnit.MILLISECONDS;

  private static final long LONGEST_NANOS = Duration.ofDays(48).toNanos();
  private static final long MAX_HEADER_VALUE = 99_999_999;
  private static final Metadata.Key<String> TIMEOUT_HEADER =
      MetadataEntries.textKey("grpc-timeout");

  /** A context insists on a scheduler for its deadline, but Ringcall cancels the call by then. */
  private static final ScheduledExecutorService NO_TIMERS =
      new ScheduledThreadPoolExecutor(0) {
        @Override
        public ScheduledFuture<?> schedule(Runnable task, long delay, TimeUnit unit) {
          return new NoTimer();
        }
      };

  private CallDeadlines() {}

  static long nanosLeft(Deadline deadline) {
    return Math.min(deadline.timeRemaining(TimeUnit.NANOSECONDS), LONGEST_NANOS);
  }

  /** The deadline of a served call, which it also shows in the headers, as gRPC does. */
  static @Nullable Deadline of(IncomingCall call, Metadata headers) {
    long nanos = call.timeLeft().map(Duration::toNanos).orElse(NONE_NANOS);
    if (nanos > LONGEST_NANOS) {
      return null;
    }
    long micros = TimeUnit.NANOSECONDS.toMicros(nanos);
    headers.discardAll(TIMEOUT_HEADER);
    headers.put(
        TIMEOUT_HEADER,
        micros <= MAX_HEADER_VALUE ? micros + "u" : TimeUnit.NANOSECONDS.toSeconds(nanos) + "S");
    return Deadline.after(nanos, TimeUnit.NANOSECONDS);
  }

  static Context.CancellableContext bound(Context context, @Nullable Deadline deadline) {
    return deadline == null
        ? context.withCancellation()
        : context.withDeadline(deadline, NO_TIMERS);
  }

  private static final class NoTimer extends CompletableFuture<Void>
      implements ScheduledFuture<Void> {
    @Override
    public boolean cancel(boolean interrupt) {
      return true;
    }

    @Override
    public long getDelay(TimeUnit unit) {
      return Long.MAX_VALUE;
    }

    @Override
    public int compareTo(Delayed other) {
      return other instanceof NoTimer ? 0 : 1;
    }
  }
}
