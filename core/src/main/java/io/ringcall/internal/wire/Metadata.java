package io.ringcall.internal.wire;

import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The metadata of a request or a reply: keys and values in turn, each a u16 length and that much
 * UTF-8.
 */
public final class Metadata {
  /**
   * Begins the keys under which an adapter sends a reply's metadata that is too large for users.
   */
  public static final String BULK_PREFIX = ":bulk-";

  /** The most that a reply's headers, or its trailers, may take with such entries. */
  public static final int MAX_BULK_LENGTH = 1 << 20;

  private static final byte[] NONE = {};

  private Metadata() {}

  public static long length(Map<String, String> entries) {
    long length = 0;
    for (Map.Entry<String, String> entry : entries.entrySet()) {
      length += Body.stringLength(entry.getKey()) + Body.stringLength(entry.getValue());
    }
    return length;
  }

  /** The entries must have been checked against their limit. */
  public static byte[] encode(Map<String, String> entries) {
    return write(entries, (int) length(entries));
  }

  /** Returns null if the entries take more than {@code maxLength} bytes. */
  public static byte @Nullable [] encode(Map<String, String> entries, int maxLength) {
    if (entries.isEmpty()) {
      return NONE;
    }
    long length = length(entries);
    return length > maxLength ? null : write(entries, (int) length);
  }

  private static byte[] write(Map<String, String> entries, int length) {
    byte[] bytes = new byte[length];
    ByteBuffer body = Body.wrap(bytes);
    for (Map.Entry<String, String> entry : entries.entrySet()) {
      Body.putString(body, entry.getKey());
      Body.putString(body, entry.getValue());
    }
    return bytes;
  }

  public static Map<String, String> decode(ByteBuffer buffer, int offset, int length) {
    if (length == 0) {
      return Map.of();
    }
    ByteBuffer body = Body.copy(buffer, offset, length);
    Map<String, String> entries = new LinkedHashMap<>();
    while (body.hasRemaining()) {
      entries.put(Body.getString(body), Body.getString(body));
    }
    return Collections.unmodifiableMap(entries);
  }
}
