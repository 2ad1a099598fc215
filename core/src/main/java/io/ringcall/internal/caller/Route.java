package io.ringcall.internal.caller;

import java.util.Map;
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
    boolean selfLimited) {
  public static final long UNBOUNDED = Long.MAX_VALUE;

  private static final byte[] NO_METADATA = {};

  /** Hears, on the loop, the metadata that a service sends back. */
  public interface ReplyListener {
    /** Headers come ahead of the results, and trailers just before the end. */
    void onMetadata(Map<String, String> metadata, boolean trailers);
  }

  public Route(Dispatcher dispatcher, long timeoutNanos) {
    this(dispatcher, timeoutNanos, UNBOUNDED, 0, NO_METADATA, null, false);
  }

  public Route withTimeouts(long call, long stream) {
    return new Route(dispatcher, call, stream, spentNanos, metadata, replyListener, selfLimited);
  }

  public Route afterInterceptors(long spent, byte[] encoded, ReplyListener listener) {
    return new Route(
        dispatcher, timeoutNanos, streamTimeoutNanos, spent, encoded, listener, selfLimited);
  }

  public Route asSelfLimited() {
    return new Route(
        dispatcher, timeoutNanos, streamTimeoutNanos, spentNanos, metadata, replyListener, true);
  }
}
