package io.ringcall.client;

/**
 * How a call is to be made.
 *
 * @param metadata encoded, and empty for none
 * @param selfLimited whether the call's source already bounds it, so that it skips {@code
 *     max-waiting}
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared, and never changed.
record Route(Dispatcher dispatcher, long timeoutNanos, byte[] metadata, boolean selfLimited) {
  private static final byte[] NO_METADATA = {};

  Route(Dispatcher dispatcher, long timeoutNanos) {
    this(dispatcher, timeoutNanos, NO_METADATA, false);
  }

  Route withMetadata(byte[] encoded) {
    return new Route(dispatcher, timeoutNanos, encoded, selfLimited);
  }

  Route asSelfLimited() {
    return new Route(dispatcher, timeoutNanos, metadata, true);
  }
}
