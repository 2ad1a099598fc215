package io.ringcall.client;

/**
 * How a call is to be made.
 *
 * @param spentNanos the part of the timeout that interceptors have used
 * @param metadata encoded, and empty for none
 * @param selfLimited whether the call's source already bounds it, so that it skips {@code
 *     max-waiting}
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared, and never changed.
record Route(
    Dispatcher dispatcher,
    long timeoutNanos,
    long spentNanos,
    byte[] metadata,
    boolean selfLimited) {
  private static final byte[] NO_METADATA = {};

  Route(Dispatcher dispatcher, long timeoutNanos) {
    this(dispatcher, timeoutNanos, 0, NO_METADATA, false);
  }

  Route afterInterceptors(long spent, byte[] encoded) {
    return new Route(dispatcher, timeoutNanos, spent, encoded, selfLimited);
  }

  Route asSelfLimited() {
    return new Route(dispatcher, timeoutNanos, spentNanos, metadata, true);
  }
}
