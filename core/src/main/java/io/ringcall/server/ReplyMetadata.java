package io.ringcall.server;

import io.ringcall.internal.dialect.MetadataFrames;
import io.ringcall.internal.wire.Metadata;
import io.ringcall.internal.wire.NativeFrame;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The headers and trailers that a call's handler and interceptors have put, until the loop sends
 * them. Thread-safe by a lock, which a call without any never meets.
 */
final class ReplyMetadata {
  /** Null while there is nothing to send. */
  private @Nullable Map<String, String> headers;

  private @Nullable Map<String, String> trailers;

  synchronized void putHeader(String key, String value, Object call) {
    headers = with(headers, key, value, "headers of " + call);
  }

  synchronized void putTrailer(String key, String value, Object call) {
    trailers = with(trailers, key, value, "trailers of " + call);
  }

  /** Has the headers sent even if there are none. */
  synchronized void requireHeaders() {
    headers = headers == null ? Map.of() : headers;
  }

  synchronized void sendHeaders(Responder responder) {
    if (headers != null) {
      responder.sendMetadata(MetadataFrames.HEADERS, Metadata.encode(headers));
      headers = null;
    }
  }

  synchronized void sendAll(Responder responder) {
    sendHeaders(responder);
    if (trailers != null) {
      responder.sendMetadata(MetadataFrames.TRAILERS, Metadata.encode(trailers));
      trailers = null;
    }
  }

  private static Map<String, String> with(
      @Nullable Map<String, String> entries, String key, String value, String what) {
    Map<String, String> more = new LinkedHashMap<>(entries == null ? Map.of() : entries);
    more.put(Objects.requireNonNull(key, "key"), Objects.requireNonNull(value, "value"));
    long length = Metadata.length(more);
    int limit =
        key.startsWith(Metadata.BULK_PREFIX)
            ? Metadata.MAX_BULK_LENGTH
            : NativeFrame.MAX_METADATA_LENGTH;
    if (length > limit) {
      throw new IllegalArgumentException(
          "with '%s', the reply %s would take %d bytes, and the limit is %d"
              .formatted(key, what, length, limit));
    }
    return more;
  }
}
