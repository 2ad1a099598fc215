package io.ringcall.client;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;

/** A call on its way through the {@link DeviceInterceptor}s, which use it one after another. */
public final class OutgoingCall {
  private final String function;
  private final String address;
  private final boolean stream;
  private final Map<String, String> metadata = new LinkedHashMap<>();

  OutgoingCall(String function, String address, boolean stream) {
    this.function = function;
    this.address = address;
    this.stream = stream;
  }

  /** The function's name. */
  public String function() {
    return function;
  }

  /** The device's address, without options. */
  public String address() {
    return address;
  }

  /** Whether the call may have many results. */
  public boolean isStream() {
    return stream;
  }

  /** A read-only view of the metadata put so far. */
  public Map<String, String> metadata() {
    return Collections.unmodifiableMap(metadata);
  }

  /**
   * Sets an entry for the service to read. Keys are case-sensitive. A call with more than 8 KiB of
   * metadata fails, and the plain dialect carries none.
   */
  public void putMetadata(String key, String value) {
    metadata.put(Objects.requireNonNull(key, "key"), Objects.requireNonNull(value, "value"));
  }
}
