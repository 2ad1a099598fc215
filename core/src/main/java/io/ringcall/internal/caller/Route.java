package io.ringcall.internal.caller;

import io.ringcall.internal.config.Option;
import io.ringcall.internal.replica.KeyHash;
import java.util.Map;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * How a call is to be made.
 *
 * @param timeoutNanos bounds a call, and a stream's wait to be opened
 * @param streamTimeoutNanos bounds the whole of a stream, unless it is {@link #UNBOUNDED}
 * @param spentNanos the part of both that interceptors have used
 * @param metadata encoded, and empty for none
 * @param selfLimited whether the call's source already bounds it, so that it skips {@code
 *     max-waiting}
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared, and never changed.
public record Route(
    Dispatcher dispatcher,
    long timeoutNanos,
    long streamTimeoutNanos,
    long spentNanos,
    byte[] metadata,
    @Nullable ReplyListener replyListener,
    boolean selfLimited,
    Routing routing) {
  public static final long UNBOUNDED = Long.MAX_VALUE;

  private static final byte[] NO_METADATA = {};

  /** Hears, on the loop, the metadata that a service sends back. */
  public interface ReplyListener {
    /** The call has gone to this replica, and whatever an earlier attempt brought back is void. */
    default void onSent(String replica) {}

    /** Headers come ahead of the results, and trailers just before the end. */
    void onMetadata(Map<String, String> metadata, boolean trailers);
  }

  public Route(Dispatcher dispatcher, long timeoutNanos) {
    this(
        dispatcher,
        timeoutNanos,
        UNBOUNDED,
        0,
        NO_METADATA,
        null,
        false,
        new Routing(dispatcher.settings.get(Option.FAIL_FAST), OptionalLong.empty(), null));
  }

  public Route withTimeouts(long call, long stream) {
    return new Route(
        dispatcher, call, stream, spentNanos, metadata, replyListener, selfLimited, routing);
  }

  public Route afterInterceptors(long spent, byte[] encoded, ReplyListener listener) {
    return new Route(
        dispatcher,
        timeoutNanos,
        streamTimeoutNanos,
        spent,
        encoded,
        listener,
        selfLimited,
        routing);
  }

  public Route asSelfLimited() {
    return new Route(
        dispatcher,
        timeoutNanos,
        streamTimeoutNanos,
        spentNanos,
        metadata,
        replyListener,
        true,
        routing);
  }

  /** Whether a call fails at once while the service is unreachable, or waits for a connection. */
  public Route withFailFast(boolean failFast) {
    return with(new Routing(failFast, routing.keyHash(), null), replyListener);
  }

  public Route withKey(String key) {
    OptionalLong keyHash = OptionalLong.of(KeyHash.of(key));
    return with(new Routing(routing.failFast(), keyHash, null), replyListener);
  }

  Route on(Dispatcher other) {
    return new Route(
        other,
        timeoutNanos,
        streamTimeoutNanos,
        spentNanos,
        metadata,
        replyListener,
        selfLimited,
        routing);
  }

  Route withAttempts(Attempts attempts) {
    return with(new Routing(routing.failFast(), routing.keyHash(), attempts), replyListener);
  }

  Route withListener(ReplyListener listener) {
    return with(routing, listener);
  }

  private Route with(Routing how, @Nullable ReplyListener listener) {
    return new Route(
        dispatcher,
        timeoutNanos,
        streamTimeoutNanos,
        spentNanos,
        metadata,
        listener,
        selfLimited,
        how);
  }
}
